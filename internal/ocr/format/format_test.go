package format

import (
	"image"
	"strings"
	"testing"
)

func FuzzReadPAGE(f *testing.F) {
	f.Add(`<PcGts><Page imageWidth="200" imageHeight="100"><ReadingOrder><OrderedGroup><RegionRefIndexed index="0" regionRef="r"/></OrderedGroup></ReadingOrder>
<TextRegion id="r"><TextLine id="l"><Coords points="5,5 190,5 190,40 5,40"/><Baseline points="5,30 190,32"/>
<TextEquiv index="1"><Unicode>ꨀꨇꩉ</Unicode></TextEquiv></TextLine></TextRegion></Page></PcGts>`)
	f.Fuzz(func(t *testing.T, text string) {
		lines, _ := ReadPAGE(strings.NewReader(text), 400, 200)
		for _, line := range lines {
			if box := line.Polygon.Bounds(); box.Empty() || !box.In(image.Rect(0, 0, 401, 201)) {
				t.Errorf("a line lies in %v", box)
			}
		}
	})
}
