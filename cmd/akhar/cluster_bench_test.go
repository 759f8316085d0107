//go:build servers

package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	. "github.com/akhar-ocr/akhar/internal/testkit"
)

// BenchmarkCluster compares two worker processes behind a real NATS server with two jobs in one process.
// Each rate is the median of three builds, by the coordinator's wall time.
func BenchmarkCluster(b *testing.B) {
	const lines = 100_000
	nats, minio, shared := NATS(b), MinIO(b), b.TempDir()
	env := S3Environment(minio.Address)
	for range 2 {
		awaitOutput(b, startAkhar(b, env, "worker", "--jobs", "1", "--nats", nats.Address, "--store", shared, "--store", "s3://bench"), "waiting")
	}
	ways := []struct {
		name, out string
		flags     []string
		rates     []float64
	}{
		{name: "in one process, into a folder", out: shared + "/local", flags: []string{"--jobs", "2"}},
		{name: "two workers, into a folder", out: shared + "/cluster", flags: []string{"--nats", nats.Address}},
		{name: "two workers, into MinIO", out: "s3://bench/cluster", flags: []string{"--nats", nats.Address}},
	}
	for round := range 3 {
		for i, way := range ways {
			out, start := way.out+strconv.Itoa(round), time.Now()
			finishes(b, startAkhar(b, env, append([]string{"synth", "v25", "--lines", strconv.Itoa(lines), "--out", out}, way.flags...)...), 0)
			ways[i].rates = append(ways[i].rates, lines/time.Since(start).Seconds())
			Check(os.RemoveAll(out))
		}
	}
	for _, way := range ways {
		slices.Sort(way.rates)
		fmt.Printf("%s: %.0f lines/s\n", way.name, way.rates[1])
	}
	fmt.Printf("ratio %.2f\n", ways[1].rates[1]/ways[0].rates[1])
}
