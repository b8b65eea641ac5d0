// Package cachedir says where downloads are kept.
package cachedir

import (
	"fmt"
	"os"
	"path/filepath"
)

// Path returns a path under $ASTRAY_CACHE, or else under astray's folder in
// the user's cache. It creates nothing.
func Path(elem ...string) (string, error) {
	root := os.Getenv("ASTRAY_CACHE")
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("%w; set ASTRAY_CACHE to a folder for downloads", err)
		}
		root = filepath.Join(user, "astray")
	}
	return filepath.Join(append([]string{root}, elem...)...), nil
}
