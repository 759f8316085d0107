//go:build !amd64

package vec

func accelerated() []*isa { return nil }
