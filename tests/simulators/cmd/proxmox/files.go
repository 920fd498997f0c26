package main

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// fileKey places a volume such as local:iso/a.iso. On a shared storage, node is "shared".
type fileKey struct{ node, volume string }

type file struct {
	size     int64
	data     []byte
	image    image
	checksum string
	seeded   bool
}

// image is what a URL is pretended to serve. Any other URL has 2252 MiB, of the format and checksum asked for.
type image struct {
	URL, Format, Checksum, Error string
	MiB                          int64
}

var (
	unsafeInName = regexp.MustCompile(`[^\w.-]`)
	extensions   = map[string][]string{"iso": {".iso", ".img"}, "import": {".qcow2", ".raw", ".vmdk", ".ova"}}
)

func (c *cluster) keyOf(nodeName, volume string) fileKey {
	id, _, _ := strings.Cut(volume, ":")
	if s := c.storages[id]; s != nil && s.shared {
		nodeName = "shared"
	}
	return fileKey{nodeName, volume}
}

func (c *cluster) listFiles(r *request) (any, error) {
	s, err := c.storageOn(r.node, r.PathValue("storage"), r.account, "Datastore.Audit")
	if err != nil {
		return nil, err
	}
	list := []object{}
	for key, f := range c.files {
		name, inStorage := strings.CutPrefix(key.volume, s.id+":")
		content := path.Dir(name)
		if inStorage && key == c.keyOf(r.node.name, key.volume) && s.holds(content) && cmp.Or(r.params["content"], content) == content {
			list = append(list, object{"volid": key.volume, "content": content, "format": strings.TrimPrefix(path.Ext(name), "."), "size": f.size})
		}
	}
	return list, nil
}

func (c *cluster) describeFile(r *request) (any, error) {
	s, err := c.storageOn(r.node, r.PathValue("storage"), r.account, "Datastore.Audit")
	if err != nil {
		return nil, err
	}
	name := strings.TrimPrefix(r.PathValue("volume"), s.id+":")
	f := c.files[c.keyOf(r.node.name, s.id+":"+name)]
	if f == nil {
		return nil, fmt.Errorf("volume_size_info on '%s:%s' failed", s.id, name)
	}
	return object{"path": path.Join(s.path, "template", name), "format": "raw", "size": f.size, "used": f.size}, nil
}

func (c *cluster) deleteFile(r *request) (any, error) {
	s, err := c.storageOn(r.node, r.PathValue("storage"), r.account, "Datastore.Allocate")
	if err != nil {
		return nil, err
	}
	key := c.keyOf(r.node.name, s.id+":"+strings.TrimPrefix(r.PathValue("volume"), s.id+":"))
	remove := func() error {
		delete(c.files, key)
		return nil
	}
	if r.params["delay"] != "" && c.taskPlans["imgdel"] == nil {
		return nil, remove()
	}
	return c.run(r, work{node: r.node.name, kind: "imgdel", id: s.id, finish: remove})
}

// destination checks where a download or an upload is to go.
func (c *cluster) destination(r *request) (fileKey, error) {
	s, err := c.storageOn(r.node, r.PathValue("storage"), r.account, "Datastore.AllocateTemplate")
	content, name := r.params["content"], unsafeInName.ReplaceAllString(path.Base(r.params["filename"]), "_")
	switch {
	case err != nil:
		return fileKey{}, err
	case (r.params["checksum"] == "") != (r.params["checksum-algorithm"] == ""):
		return fileKey{}, badParameter("checksum", "'checksum' and 'checksum-algorithm' require each other")
	case !s.holds(content):
		return fileKey{}, fmt.Errorf("storage '%s' is not configured for content-type '%s'", s.id, content)
	case !slices.Contains(extensions[content], path.Ext(name)):
		return fileKey{}, badParameter("filename", "invalid filename or wrong extension")
	}
	return c.keyOf(r.node.name, s.id+":"+content+"/"+name), nil
}

func (c *cluster) download(r *request) (any, error) {
	key, err := c.destination(r)
	if err = cmp.Or(r.account.require("Sys.AccessNetwork", "/nodes/"+r.node.name), err); err != nil {
		return nil, err
	}
	url, checksum, declared := r.params["url"], strings.ToLower(r.params["checksum"]), path.Ext(key.volume)[1:]
	served := c.images[url]
	served.MiB = cmp.Or(served.MiB, 2252)
	served.Format = cmp.Or(served.Format, map[string]string{".raw": "raw", ".vmdk": "vmdk"}[path.Ext(url)], "qcow2")
	return c.run(r, work{node: r.node.name, kind: "download", id: path.Base(key.volume), finish: func() error {
		switch existing := c.files[key]; {
		case existing != nil && checksum != "" && existing.checksum == checksum:
			return nil
		case existing != nil:
			return fmt.Errorf("refusing to override existing file '%s'", path.Base(key.volume))
		case served.Error != "":
			return fmt.Errorf("download failed: %s", served.Error)
		case checksum != "" && cmp.Or(served.Checksum, checksum) != checksum:
			return fmt.Errorf("checksum mismatch: got '%s' != expect '%s'", served.Checksum, checksum)
		case r.params["content"] == "import" && declared != "raw" && declared != served.Format:
			return fmt.Errorf("failed to verify file: image is not in %s format", declared)
		}
		c.files[key] = &file{size: served.MiB << 20, image: served, checksum: checksum}
		return nil
	}})
}

func (c *cluster) urlMetadata(r *request) (any, error) {
	if err := r.account.require("Sys.AccessNetwork", "/nodes/"+r.node.name); err != nil {
		return nil, err
	}
	if served := c.images[r.params["url"]]; served.Error != "" {
		return nil, fmt.Errorf("invalid server response: '%s'", served.Error)
	}
	return object{"filename": path.Base(r.params["url"])}, nil
}

// upload runs on the node that received it. The file is listed, too short, while it is being copied.
func (c *cluster) upload(r *request) (any, error) {
	key, err := c.destination(r)
	if err != nil {
		return nil, err
	}
	if r.upload == nil {
		return nil, errors.New("missing temporary file name")
	}
	size := int64(len(r.upload))
	c.files[key] = &file{size: size / 2, data: r.upload[:size/2]}
	return c.run(r, work{node: endpointNode, kind: "imgcopy", undo: func() { delete(c.files, key) }, finish: func() error {
		got := fmt.Sprintf("%x", sha256.Sum256(r.upload))
		if r.params["checksum-algorithm"] == "sha256" && r.params["checksum"] != got {
			return fmt.Errorf("checksum mismatch: got '%s' != expect '%s'", got, r.params["checksum"])
		}
		if f := c.files[key]; f != nil {
			f.size, f.data = size, r.upload
		}
		return nil
	}})
}
