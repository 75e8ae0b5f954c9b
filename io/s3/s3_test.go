package s3

import (
	"strings"
	"testing"
)

func TestCheckURL(t *testing.T) {
	for url, want := range map[string]string{
		"s3://bucket/a.sgy":           "",
		"s3://bucket/x y/é+#?.zarr/":  "",
		"s3://bucket":                 "not of the form",
		"s3:///a.sgy":                 "not of the form",
		"s3://my bucket/a.sgy":        "not of the form",
		"s3://bucket//a.sgy":          "among its folders",
		"s3://bucket/x/../a.sgy":      "among its folders",
		"s3://me:secret@bucket/a.sgy": "cannot hold keys",
		"s3://me:sec/ret@bucket/a.su": "cannot hold keys",
	} {
		err := CheckURL(url)
		if (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sec")) {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}
