package model

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/akhar-ocr/akhar/trainer/ops"
)

// Format is the version of model files and checkpoints. It also fixes how lines are prepared.
const Format = 1

// The keys of a model file's metadata. Other tools claim the plain "format".
const (
	metadataKey = "__metadata__"
	formatKey   = "akhar_format"
	configKey   = "config"
	alphabetKey = "alphabet"
	checksumKey = "crc32"
)

// entry is a tensor in a safetensors header.
type entry struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

// File is the content of a safetensors file: a model, and whatever is stored with it.
type File struct {
	Model *Model
	Notes map[string]string
	// Beside holds further values for every parameter, each laid out like the weights, by the prefix of their names.
	Beside map[string][]float32
}

func (f *File) sets() map[string][]float32 {
	sets := map[string][]float32{"": f.Model.Weights}
	maps.Copy(sets, f.Beside)
	return sets
}

// Encode returns the file's bytes.
func (f *File) Encode() ([]byte, error) {
	m, header, sets := f.Model, map[string]any{}, f.sets()
	data := make([]byte, 0, 4*m.words*len(sets))
	for _, prefix := range slices.Sorted(maps.Keys(sets)) {
		for _, p := range m.Params {
			header[prefix+p.Name] = entry{"F32", p.Shape, [2]int{len(data), len(data) + 4*p.Size()}}
			data = append(data, ops.Bytes(sets[prefix][p.Off:][:p.Size()])...)
		}
	}
	config, err := json.Marshal(m.Config)
	if err != nil {
		return nil, err
	}
	metadata := map[string]string{formatKey: strconv.Itoa(Format), configKey: string(config), alphabetKey: m.Characters, checksumKey: checksum(data)}
	maps.Copy(metadata, f.Notes)
	header[metadataKey] = metadata
	text, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	text = append(text, bytes.Repeat([]byte{' '}, -len(text)&7)...)
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, data), nil
}

func checksum(data []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(data)) }

// Decode reads a model file, and the sets of values with the given prefixes beside its weights.
func Decode(file []byte, prefixes ...string) (*File, error) {
	if len(file) < 9 || file[8] != '{' || binary.LittleEndian.Uint64(file) > uint64(len(file)-8) {
		return nil, errors.New("not a safetensors file, or cut short")
	}
	end := 8 + binary.LittleEndian.Uint64(file)
	text, data := file[8:end], file[end:]
	var header struct {
		Metadata map[string]string `json:"__metadata__"`
	}
	var entries map[string]entry
	if err := errors.Join(json.Unmarshal(text, &header), json.Unmarshal(text, &entries)); err != nil {
		return nil, fmt.Errorf("damaged header: %w", err)
	}
	m, err := fromMetadata(header.Metadata)
	if err != nil {
		return nil, err
	}
	if sum, ok := header.Metadata[checksumKey]; ok && sum != checksum(data) || len(data) < 4*m.Size() {
		return nil, errors.New("damaged or cut short: its weights are not the ones that were written")
	}
	f := &File{Model: m, Notes: header.Metadata, Beside: map[string][]float32{}}
	for _, key := range []string{formatKey, configKey, alphabetKey, checksumKey} {
		delete(f.Notes, key)
	}
	if m.Weights, err = m.readSet(entries, data, ""); err != nil {
		return nil, err
	}
	for _, prefix := range prefixes {
		if f.Beside[prefix], err = m.readSet(entries, data, prefix); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func fromMetadata(metadata map[string]string) (*Model, error) {
	version, err := strconv.Atoi(metadata[formatKey])
	if err != nil {
		return nil, errors.New("not an Akhar model: its metadata has no " + formatKey)
	}
	if version > Format {
		return nil, fmt.Errorf("it has format %d, and this akhar knows formats up to %d: upgrade akhar", version, Format)
	}
	var config Config
	if err := json.Unmarshal([]byte(metadata[configKey]), &config); err != nil {
		return nil, fmt.Errorf("damaged configuration: %w", err)
	}
	return layOut(config, metadata[alphabetKey])
}

func (m *Model) readSet(entries map[string]entry, data []byte, prefix string) ([]float32, error) {
	values := make([]float32, m.words)
	for _, p := range m.Params {
		e, part := entries[prefix+p.Name], values[p.Off:][:p.Size()]
		from, to := e.Offsets[0], e.Offsets[1]
		if e.Type != "F32" || !slices.Equal(e.Shape, p.Shape) || from < 0 || to > len(data) || to < from || to-from != 4*len(part) {
			return nil, fmt.Errorf("the tensor %s%s is missing, or is not F32 of shape %v", prefix, p.Name, p.Shape)
		}
		if copy(ops.Bytes(part), data[from:to]); !Finite(part) {
			return nil, fmt.Errorf("the tensor %s%s holds values that are not finite", prefix, p.Name)
		}
	}
	return values, nil
}

// Finite reports whether no value is infinite or NaN.
func Finite(values []float32) bool {
	const exponent = 0x7F800000
	return !slices.ContainsFunc(values, func(v float32) bool { return math.Float32bits(v)&exponent == exponent })
}
