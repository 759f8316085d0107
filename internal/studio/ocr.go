package studio

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/akhar-ocr/akhar/internal/document"
	"github.com/akhar-ocr/akhar/internal/ocr"
	"github.com/akhar-ocr/akhar/internal/picture"
)

// choice is the model and finder that a request names.
type choice struct {
	model, location string
	finder          ocr.Finder
}

// choose reads the query. A model is named as the studio lists it, and never by a path.
func (s *server) choose(r *http.Request) (c choice, err error) {
	c.model, c.finder = r.URL.Query().Get("model"), ocr.Finder(r.URL.Query().Get("finder"))
	if c.finder != "" && !slices.Contains(ocr.Finders, c.finder) {
		return c, refuse(http.StatusBadRequest, "finder must be one of %v", ocr.Finders)
	}
	m, err := s.model(c.model)
	return choice{m.Name, m.location, c.finder}, err
}

// fileOf returns the file in a request: JSON with its base64 as image, a form with a file, or the file alone.
func fileOf(w http.ResponseWriter, r *http.Request, limit int64) (name string, data []byte, err error) {
	if r.ContentLength > limit {
		return "", nil, &http.MaxBytesError{Limit: limit}
	}
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	body, name := io.Reader(r.Body), "image"
	form, _ := r.MultipartReader() // nil for any other body
	if form != nil {
		part := nextFile(form)
		if part == nil {
			return "", nil, refuse(http.StatusBadRequest, "the form has no file")
		}
		body, name = part, part.FileName()
	}
	content := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	if _, err := content.ReadFrom(body); err != nil {
		return "", nil, refuse(http.StatusBadRequest, "%w", err)
	}
	if form != nil && nextFile(form) != nil {
		return "", nil, refuse(http.StatusBadRequest, "the form has several files: send one at a time")
	}
	data = content.Bytes()
	if text := bytes.TrimLeft(data, "\uFEFF \t\r\n"); bytes.HasPrefix(text, []byte("{")) {
		data, err = imageInJSON(text)
	}
	return name, data, err
}

func nextFile(form *multipart.Reader) *multipart.Part {
	for {
		if part, err := form.NextPart(); err != nil || part.FileName() != "" {
			return part
		}
	}
}

func imageInJSON(body []byte) ([]byte, error) {
	var request struct{ Image string }
	err := json.Unmarshal(body, &request)
	if _, content, isURL := strings.Cut(request.Image, ";base64,"); isURL {
		request.Image = content
	}
	data, notBase64 := base64.StdEncoding.DecodeString(request.Image)
	if err := errors.Join(err, notBase64); err != nil || len(data) == 0 {
		return nil, refuse(http.StatusBadRequest, `the JSON must have the file, in base64, as "image"`)
	}
	return data, nil
}

// open returns a file's pages, unless there are too many or they are too large.
func open(name string, data []byte, mostPages int) (*document.Document, error) {
	d, err := document.FromBytes(data)
	if err != nil {
		return nil, refuse(http.StatusUnprocessableEntity, "%s: %w", name, err)
	}
	switch {
	case d.Pages > mostPages:
		err = refuse(http.StatusRequestEntityTooLarge, "%s has %d pages, over the limit of %d", name, d.Pages, mostPages)
	case d.Pixels() > maxPixels:
		err = refuse(http.StatusRequestEntityTooLarge, "%s has %d million pixels, over the limit of %d million", name, d.Pixels()/1e6, maxPixels/1_000_000)
	default:
		return d, nil
	}
	d.Close()
	return nil, err
}

// readOnce answers with a file's lines, and keeps nothing.
func (s *server) readOnce(w http.ResponseWriter, r *http.Request) error {
	type pageLine struct {
		ocr.Line
		Page int `json:"page"`
	}
	// A slow sender must not keep a place for long.
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(time.Minute))
	name, data, err := fileOf(w, r, maxOCRBytes)
	if err != nil {
		return err
	}
	_ = control.SetReadDeadline(time.Time{})
	c, err := s.choose(r)
	if err != nil {
		return err
	}
	lines, texts := []pageLine{}, []string{}
	if err := s.readers.Do(r.Context(), c.location, c.finder, func(reader *ocr.Reader) error {
		d, err := open(name, data, maxOCRPages)
		if err != nil {
			return err
		}
		defer d.Close()
		var img picture.Gray
		for i := 0; i < d.Pages && r.Context().Err() == nil; i++ {
			page, err := reader.ReadFrom(d, i, &img)
			if err != nil {
				return refuse(http.StatusUnprocessableEntity, "%s, page %d: %w", name, i+1, err)
			}
			for _, line := range page.Lines {
				lines = append(lines, pageLine{line, i + 1})
			}
			texts = append(texts, page.Text())
		}
		return r.Context().Err()
	}); err != nil {
		return err
	}
	return reply(w, map[string]any{"lines": lines, "text": strings.Join(texts, "\n\f"), "pages": len(texts), "model": c.model})
}
