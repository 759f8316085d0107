package manifest

// Hashes keep evaluation apart from training. They depend on neither the seed nor the counts,
// so a model trained on any build of a manifest can be scored on any other build of it.

// Owner returns the only split that may hold a line with this label. Each evaluation split owns
// a sixteenth of all labels, by its place in the manifest, and training owns the rest.
func (m *Manifest) Owner(label string) string {
	if bucket := int(Hash(label) % (2 * MaxEvaluationSplits)); bucket < len(m.Evaluation) {
		return m.Evaluation[bucket]
	}
	return Train
}

// HeldOut reports whether an invented word, or a line of a corpus, is kept for evaluation, as one in eight is.
func HeldOut[Word string | []byte](word Word) bool { return Hash(word)>>61 == 0 }

// Hash is FNV-1a, stirred so that all of its bits are usable.
func Hash[Text string | []byte](text Text) uint64 {
	h := uint64(14695981039346656037)
	for i := range len(text) {
		h = (h ^ uint64(text[i])) * 1099511628211
	}
	return stir(h)
}

// stir is the finaliser of SplitMix64.
func stir(h uint64) uint64 {
	h = (h ^ h>>30) * 0xBF58476D1CE4E5B9
	h = (h ^ h>>27) * 0x94D049BB133111EB
	return h ^ h>>31
}

// Stream returns the two seeds of the random stream that the name and numbers pick out.
func Stream(name string, numbers ...uint64) (uint64, uint64) {
	h := Hash(name)
	for _, n := range numbers {
		h = stir(h + 0x9E3779B97F4A7C15 + stir(n))
	}
	return h, stir(^h)
}
