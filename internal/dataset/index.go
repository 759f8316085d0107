package dataset

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
)

// Summary is the part of an index that does not grow with the dataset.
type Summary struct {
	Format   int                       `json:"format"`
	Plan     string                    `json:"plan"` // the SHA-256 of plan.json
	Lines    int                       `json:"lines"`
	Bytes    int64                     `json:"bytes"`
	Packages map[string]map[string]int `json:"packages"` // lines, by split and package
	Rejected map[string]int            `json:"rejected"` // candidates, by reason
}

// Index is the content of index.json, which marks a dataset as finished.
type Index struct {
	Summary
	Shards []Entry `json:"shards"` // in the order of Manifest.ShardAt
}

// Entry describes a shard.
type Entry struct {
	Path   string `json:"path"`
	Bytes  int64  `json:"bytes"`
	Lines  int    `json:"lines"`
	SHA256 string `json:"sha256"`
}

// Index reads the dataset's index, and checks that it lists the plan's shards.
func (d *Dataset) Index(ctx context.Context) (*Index, error) {
	var index Index
	if _, err := d.readJSON(ctx, indexKey, &index); err != nil {
		return nil, err
	}
	m := &d.Plan.Manifest
	if index.Plan != d.PlanSHA || len(index.Shards) != m.ShardCount() {
		return nil, d.damaged(indexKey, errors.New("it does not match "+planKey))
	}
	for i, entry := range index.Shards {
		if shard := m.ShardAt(i); entry.Path != shardKey(shard) || entry.Lines != shard.Lines {
			return nil, d.damaged(indexKey, fmt.Errorf("its entry for %s does not match %s", shardKey(shard), planKey))
		}
	}
	return &index, nil
}

// recordBytes is the size of a shard's record in a ledger: its length, then its hash.
const recordBytes = 8 + sha256.Size

// Ledger gathers receipts, in any order, into an index. It keeps each shard's record in a temporary
// file, so that its memory is the same for any number of shards. It is not safe for concurrent use.
type Ledger struct {
	Summary
	dataset *Dataset
	file    *os.File
}

// NewLedger returns an empty ledger, which must be closed.
func (d *Dataset) NewLedger() (*Ledger, error) {
	file, err := os.CreateTemp("", "akhar-ledger-")
	if err != nil {
		return nil, err
	}
	if runtime.GOOS != "windows" {
		_ = os.Remove(file.Name()) // so that a kill leaves nothing; Close tries again
	}
	l := &Ledger{dataset: d, file: file}
	l.Summary = Summary{Format: Format, Plan: d.PlanSHA, Packages: map[string]map[string]int{}, Rejected: map[string]int{}}
	return l, nil
}

// Close releases the ledger's file.
func (l *Ledger) Close() {
	_, _ = l.file.Close(), os.Remove(l.file.Name())
}

// Add records the receipt of the plan's shard number i. Each shard is added once.
func (l *Ledger) Add(i int, r *Receipt) error {
	shard := l.dataset.Plan.Manifest.ShardAt(i)
	record, err := hex.AppendDecode(binary.BigEndian.AppendUint64(nil, uint64(r.Bytes)), []byte(r.SHA256))
	if err != nil {
		return l.dataset.damaged(receiptKey(shard), err)
	}
	if _, err := l.file.WriteAt(record, int64(i)*recordBytes); err != nil {
		return err
	}
	l.Lines, l.Bytes = l.Lines+shard.Lines, l.Bytes+r.Bytes
	if l.Packages[shard.Split] == nil {
		l.Packages[shard.Split] = map[string]int{}
	}
	for id, count := range r.Packages {
		l.Packages[shard.Split][id] += count
	}
	for reason, count := range r.Rejected {
		l.Rejected[reason] += count
	}
	return nil
}

// Finish stores the index, once every shard has been added. It is written after the records,
// in the same temporary file, with one shard on each line.
func (l *Ledger) Finish(ctx context.Context) error {
	m := &l.dataset.Plan.Manifest
	end := int64(m.ShardCount()) * recordBytes
	records, text := bufio.NewReader(io.NewSectionReader(l.file, 0, end)), io.NewOffsetWriter(l.file, end)
	out := bufio.NewWriter(text) // remembers its first error for Flush

	summary, err := json.MarshalIndent(l.Summary, "", " ")
	if err != nil {
		return err
	}
	separator := fmt.Sprintf("%s,\n \"shards\": [", summary[:len(summary)-len("\n}")])
	var record [recordBytes]byte
	for i := range m.ShardCount() {
		if _, err := io.ReadFull(records, record[:]); err != nil {
			return err
		}
		shard := m.ShardAt(i)
		entry, err := json.Marshal(Entry{shardKey(shard), int64(binary.BigEndian.Uint64(record[:])), shard.Lines, hex.EncodeToString(record[8:])})
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s\n  %s", separator, entry)
		separator = ","
	}
	fmt.Fprint(out, "\n ]\n}\n")
	if err := out.Flush(); err != nil {
		return err
	}
	size, err := text.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	return l.dataset.Store.Put(ctx, indexKey, io.NewSectionReader(l.file, end, size))
}
