// Package store keeps named objects in a folder or an S3 bucket, behind one interface.
package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

// MaxObjectBytes is the size of the largest object that Get reads. It is also S3's limit on one upload.
const MaxObjectBytes = 5 << 30

// ErrLocked is Lock's error when a live process holds the lock.
var ErrLocked = errors.New("another live process is using it")

// Body is an object's content. A store may read it more than once.
type Body interface {
	io.ReadSeeker
	Size() int64
}

// Store holds objects under slash-separated keys. It is safe for concurrent use. A write is atomic and
// durable once it returns. A store retries passing faults by itself, so its callers need not. Errors
// name the object; a missing one is fs.ErrNotExist. Names that start with a dot are the store's own.
type Store interface {
	// URL returns an absolute path or an s3:// URL, which Open accepts. It holds no secret.
	URL() string
	Get(ctx context.Context, key string) ([]byte, error)
	// Put writes an object, replacing any other.
	Put(ctx context.Context, key string, body Body) error
	// Create writes an object, or returns fs.ErrExist if there is one.
	Create(ctx context.Context, key string, body Body) error
	// Delete removes an object, if there is one.
	Delete(ctx context.Context, key string) error
	// Empty reports whether the store holds nothing.
	Empty(ctx context.Context) (bool, error)
	// Lock claims the store for this process until unlock is called or the process dies.
	// The returned context ends, with a cause, if the claim is lost.
	Lock(ctx context.Context) (held context.Context, unlock func(), err error)
}

const lockKey = ".lock"

// IsS3 reports whether a location is an S3 URL.
func IsS3(location string) bool { return strings.HasPrefix(location, s3Scheme) }

// Open returns the store at a folder's path or at s3://bucket/prefix. It need not exist yet.
func Open(location string) (Store, error) {
	if IsS3(location) {
		return openS3(location)
	}
	if scheme, _, isURL := strings.Cut(location, "://"); isURL {
		return nil, fmt.Errorf("a store is a folder or s3://bucket/prefix, not a %s:// URL", scheme)
	}
	if strings.HasPrefix(strings.ToLower(location), "s3:") {
		return nil, fmt.Errorf("%s: an S3 location starts with %s", location, s3Scheme)
	}
	return openFolder(location)
}

// Join returns the location of a key, or of a store within another.
func Join(location, key string) string { return strings.TrimRight(location, "/") + "/" + key }

// PutBytes is Put for content in memory.
func PutBytes(ctx context.Context, s Store, key string, data []byte) error {
	return s.Put(ctx, key, bytes.NewReader(data))
}

// checkKey keeps a key from reaching outside its store.
func checkKey(key string) error {
	if !fs.ValidPath(key) || key == "." || strings.ContainsAny(key, `\:`) {
		return fmt.Errorf("%q is not a valid key", key)
	}
	return nil
}

func checkSize(size int64) error {
	if size > MaxObjectBytes {
		return fmt.Errorf("%d bytes is over the limit of %d GiB", size, MaxObjectBytes>>30)
	}
	return nil
}
