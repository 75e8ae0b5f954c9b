package stages

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seispipe/pipe/io/volume"
)

// FormatOf finds a path's format by its extension. Of several, the last one
// added wins.
func FormatOf(path string, formats []volume.Format) (volume.Format, error) {
	extension := strings.ToLower(filepath.Ext(filepath.Clean(path)))
	for _, format := range slices.Backward(formats) {
		if slices.Contains(format.Extensions, extension) {
			return format, nil
		}
	}
	if name, remedy := lacking(extension); name != "" {
		return volume.Format{}, fmt.Errorf("%q is %s, which pipe neither reads nor writes; %s", path, name, remedy)
	}
	var known []string
	for _, format := range formats {
		known = append(known, format.Extensions...)
	}
	if extension == "" {
		return volume.Format{}, fmt.Errorf("%q has no extension to give its format; use one of %s", path, strings.Join(known, " "))
	}
	return volume.Format{}, Unknown("extension", extension, known)
}

// lacking names the format of an extension that users may expect to work.
func lacking(extension string) (name, remedy string) {
	const convert, unpack = "convert it to or from SEG-Y with another program", "use the unpacked file"
	switch extension {
	case ".segd", ".sgd":
		return "SEG-D", convert
	case ".seg2", ".sg2":
		return "SEG-2", convert
	case ".vds":
		return "VDS", "OpenVDS converts it with SEGYExport and SEGYImport"
	case ".sgz":
		return "seismic-zfp", convert
	case ".rsf":
		return "Madagascar's RSF", "sfsegywrite and sfsegyread convert it"
	case ".nc", ".seisnc", ".h5", ".hdf5":
		return "NetCDF or HDF5", "xarray converts it to and from Zarr"
	case ".gz", ".tgz":
		return "compressed with gzip", unpack
	case ".bz2", ".xz", ".zst", ".zip", ".7z", ".tar":
		return "an archive", unpack
	}
	return "", ""
}
