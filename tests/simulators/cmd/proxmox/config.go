package main

import (
	"cmp"
	"crypto/sha1"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// configKey is one key of a VM's configuration. Without a privilege, only root may set it.
type configKey struct{ pattern, privilege string }

const (
	macAddress = `[[:xdigit:]][02468aceACE](:[[:xdigit:]]{2}){5}`
	nicModel   = `e1000e?|rtl8139|virtio|vmxnet3`
)

var configKeys = map[string]configKey{
	"acpi":          {boolean, "HWType"},
	"agent":         {`(enabled=)?[01]`, "Options"},
	"arch":          {`x86_64|aarch64`, ""},
	"balloon":       {natural, "Memory"},
	"bios":          {`seabios|ovmf`, "Options"},
	"boot":          {`order=\w+(;\w+)*`, "Disk"},
	"cicustom":      {`user=.+`, "Cloudinit"},
	"cores":         {positive, "CPU"},
	"cpu":           {`[\w=,;+.-]+`, "CPU"},
	"cpulimit":      {`(\d\d?|1[01]\d|12[0-7])(\.\d+)?|128`, "CPU"},
	"description":   {anything, "Options"},
	"hugepages":     {`any|2|1024`, ""},
	"ide[n]":        {`.+`, "Disk"},
	"ipconfig[n]":   {`.+`, "Cloudinit"},
	"keephugepages": {boolean, ""},
	"kvm":           {boolean, "HWType"},
	"localtime":     {boolean, "Options"},
	"lock":          {`backup|clone|create|migrate|rollback|snapshot|snapshot-delete|suspending|suspended`, ""},
	"memory":        {`(current=)?(1[6-9]|[2-9]\d|[1-9]\d{2,})`, "Memory"},
	"name":          {dnsName, "Options"},
	"net[n]":        {`.+`, "Network"},
	"numa":          {boolean, "CPU"},
	"onboot":        {boolean, "Options"},
	"ostype":        {`other|wxp|w2k[38]?|wvista|win(7|8|10|11)|l2[46]|solaris`, "Options"},
	"protection":    {boolean, "Options"},
	"reboot":        {boolean, "Options"},
	"scsi[n]":       {`.+`, "Disk"},
	"scsihw":        {`lsi|lsi53c810|virtio-scsi-pci|virtio-scsi-single|megasas|pvscsi`, "HWType"},
	"serial[n]":     {`socket`, "HWType"},
	"shares":        {natural, "Memory"},
	"smbios1":       {`(\w+=[\w+/=]+,)*uuid=` + uuid + `(,\w+=[\w+/=]+)*`, "HWType"},
	"sockets":       {positive, "CPU"},
	"tablet":        {boolean, "HWType"},
	"tags":          {`\w[\w+.-]*([;, ]+\w[\w+.-]*)*`, "Options"},
	"tdf":           {boolean, "Options"},
	"template":      {boolean, "Options"},
	"vcpus":         {positive, "CPU"},
	"vga":           {`std|qxl|virtio|none|serial[0-3]`, "HWType"},
	"virtio[n]":     {`.+`, "Disk"},
	"vmgenid":       {uuid + `|[01]`, ""},
}

var nicProperties = parameters{
	"model!": nicModel, "macaddr": macAddress, "bridge": `[\w.-]+`, "firewall": boolean, "link_down": boolean,
	"mtu": positive, "queues": natural, "rate": `\d+(\.\d*)?`, "tag": `[1-9]\d{0,2}|[1-3]\d{3}|40[0-8]\d|409[0-4]`,
	"trunks": `\d+(-\d+)?(;\d+(-\d+)?)*`,
}

// property reads one value from a property string. The empty name gives the first part, such as a drive's volume.
func property(text, name string) string {
	for part := range strings.SplitSeq(text, ",") {
		if value, ok := strings.CutPrefix(part, name+"="); ok {
			return value
		} else if name == "" {
			return part
		}
	}
	return ""
}

func isDrive(key string) bool {
	return matches(`(ide|sata|scsi|virtio)\d+`, key)
}

func digestOf(config map[string]string) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Append(nil, config)))
}

func checkKeyPrivilege(a *account, g *guest, key, value string) error {
	privileges := []string{configKeys[family(key)].privilege}
	switch {
	case isDrive(key) && strings.Contains(value, "cloudinit"):
		privileges = []string{"Cloudinit", "CDROM"}
	case isDrive(key) && property(value, "media") == "cdrom":
		privileges = []string{"CDROM"}
	case privileges[0] == "" && a.name != rootUser:
		return fmt.Errorf("only root can set '%s' config", key)
	}
	for _, privilege := range privileges {
		if err := a.requireOnVM("VM.Config."+privilege, g.id, g.pool); err != nil {
			return err
		}
	}
	return nil
}

// settings checks the configuration keys of a request, and rewrites their values as Proxmox stores them.
func (c *cluster) settings(r *request, g *guest) (map[string]string, error) {
	settings := map[string]string{}
	for key, value := range r.params {
		if _, isConfig := configKeys[family(key)]; !isConfig {
			continue
		}
		err := checkKeyPrivilege(r.account, g, key, value)
		switch {
		case err != nil:
		case family(key) == "net[n]":
			value, err = c.storedNIC(key, value)
		case isDrive(key):
			value, err = c.storedDrive(r, g, key, value)
		case key == "tags":
			tags := strings.FieldsFunc(strings.ToLower(value), func(c rune) bool { return strings.ContainsRune(";, ", c) })
			value = strings.Join(slices.Compact(slices.Sorted(slices.Values(tags))), ";")
		case key == "description":
			value = strings.TrimRight(value, "\n") + "\n"
		}
		if err = cmp.Or(err, c.checkUse(r.account, key, value)); err != nil {
			return nil, err
		}
		settings[key] = value
	}
	return settings, nil
}

func (c *cluster) storedNIC(key, text string) (string, error) {
	nic := map[string]string{}
	for part := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(part, "=")
		fields := map[string]string{name: value}
		if matches(nicModel, name) {
			fields = map[string]string{"model": name, "macaddr": cmp.Or(value, c.newMAC())}
		}
		for name, value := range fields {
			if _, twice := nic[name]; twice {
				return "", badParameter(key, "invalid format - duplicate key in comma-separated list property: %s", name)
			}
			nic[name] = value
		}
	}
	if err := nicProperties.verify(nic); err != nil {
		return "", badParameter(key, "invalid format - format error %v", asAPIError(err).params)
	}
	stored := nic["model"] + "=" + strings.ToUpper(cmp.Or(nic["macaddr"], c.newMAC()))
	for _, name := range slices.Sorted(maps.Keys(nic)) {
		if name != "model" && name != "macaddr" {
			stored += "," + name + "=" + nic[name]
		}
	}
	return stored, nil
}

func (c *cluster) storedDrive(r *request, g *guest, key, text string) (string, error) {
	volume, source := property(text, ""), property(text, "import-from")
	id, name, _ := strings.Cut(volume, ":")
	if property(text, "media") == "cdrom" {
		if volume == "none" {
			return text, nil
		}
		if f := c.files[c.keyOf(g.node, volume)]; f != nil {
			return text + ",size=" + formatSize(f.size), r.account.require("Datastore.Audit", "/storage/"+id)
		}
		return "", fmt.Errorf("volume '%s' does not exist", volume)
	}
	s, err := c.storageOn(r.node, id, r.account, "Datastore.AllocateSpace")
	size, f := int64(number(name))*gib, c.files[c.keyOf(g.node, source)]
	switch {
	case err != nil:
		return "", err
	case s.kind == "iscsi":
		return "", errors.New("can't allocate space in iscsi storage")
	case !s.holds("images"):
		return "", badParameter(key, "storage '%s' does not support vm images", id)
	case source == "":
	case name != "0":
		return "", badParameter(key, "'import-from' requires special syntax - use <storage ID>:0,import-from=<source>")
	case strings.HasPrefix(source, "/"):
		return "", errors.New("Only root can pass arbitrary filesystem paths.")
	case strings.Contains(source, ":iso/"):
		return "", badParameter(key, "%s has wrong type 'iso' - needs to be 'images' or 'import'", source)
	case f == nil:
		return "", fmt.Errorf("cannot import from '%s' - could not get size", source)
	default:
		size, g.source, g.unbootable = f.size, source, path.Ext(source) != "."+f.image.Format
	}
	return fmt.Sprintf("%s:vm-%d-disk-0,size=%s", id, g.id, formatSize(size)), nil
}

func (c *cluster) newMAC() string {
	n := c.next()
	return fmt.Sprintf("BC:24:11:%02X:%02X:%02X", n>>16&255, n>>8&255, n&255)
}

func (c *cluster) newUUID() string {
	return fmt.Sprintf("0f0e0d0c-0b0a-4908-8706-%012x", c.next())
}

func parseSize(text string) int64 {
	scale := 1.0
	if at := strings.IndexAny(text, "KMGT"); at >= 0 {
		scale, text = float64(int64(1)<<(10*(1+strings.IndexByte("KMGT", text[at])))), text[:at]
	}
	value, _ := strconv.ParseFloat(text, 64)
	return int64(value * scale)
}

func formatSize(bytes int64) string {
	unit := ""
	for _, larger := range []string{"K", "M", "G", "T"} {
		if bytes == 0 || bytes%1024 != 0 {
			break
		}
		bytes, unit = bytes/1024, larger
	}
	return fmt.Sprint(bytes, unit)
}

func (c *cluster) readConfig(r *request) (any, error) {
	g, err := c.vm(r, "VM.Audit")
	if err != nil {
		return nil, err
	}
	reply := object{"digest": digestOf(g.config)}
	shown := maps.Clone(g.config)
	if r.params["current"] != "1" {
		overlay(shown, g.pending)
	}
	for key, value := range shown {
		reply[key] = value
		if pattern := configKeys[key].pattern; pattern == boolean || pattern == natural || pattern == positive {
			reply[key] = number(value)
		}
	}
	return reply, nil
}

func (c *cluster) configure(r *request) (any, error) {
	g, err := c.vm(r, "")
	if err != nil {
		return nil, err
	}
	settings, err := c.settings(r, g)
	if err = cmp.Or(err, g.checkChangeable(r.params["digest"])); err != nil {
		return nil, err
	}
	removed := strings.FieldsFunc(r.params["delete"], func(c rune) bool { return c == ',' || c == ';' })
	for _, key := range removed {
		if _, both := settings[key]; both {
			return nil, badParameter("delete", "you can't use '-%s' and '-delete %s' at the same time", key, key)
		}
	}
	balloon, memory := cmp.Or(settings["balloon"], g.config["balloon"]), cmp.Or(settings["memory"], g.config["memory"])
	if settings["balloon"]+settings["memory"] != "" && number(balloon) > number(strings.TrimPrefix(memory, "current=")) {
		return nil, errors.New("balloon value too large (must be smaller than assigned memory)")
	}
	if g.pending == nil {
		g.pending = map[string]string{}
	}
	// Each key is checked only when its turn comes, and what came before it stays pending.
	for _, key := range slices.Concat(removed, slices.Sorted(maps.Keys(settings))) {
		if old, ok := g.config[key]; ok {
			if err := checkKeyPrivilege(r.account, g, key, old); err != nil {
				return nil, err
			}
		}
		if family(key) == "net[n]" {
			if err := c.checkUse(r.account, key, g.config[key]); err != nil {
				return nil, err
			}
		}
		if key == "tags" {
			if err := c.checkTags(r.account, settings[key]); err != nil {
				return nil, err
			}
		}
		g.pending[key] = settings[key]
	}
	g.applyPending()
	return nil, nil
}

// configureInTask checks and applies the change at once, which no client can tell from a quick task.
func (c *cluster) configureInTask(r *request) (any, error) {
	if _, err := c.configure(r); err != nil {
		return nil, err
	}
	return c.run(r, work{node: r.node.name, kind: "qmconfig", id: r.PathValue("vmid"), finish: func() error { return nil }})
}

func overlay(config, changes map[string]string) {
	maps.Copy(config, changes)
	maps.DeleteFunc(config, func(_, value string) bool { return value == "" })
}

func (g *guest) applyPending() {
	overlay(g.config, g.pending)
	g.pending = nil
}

func (c *cluster) checkTags(a *account, tags string) error {
	for tag := range strings.SplitSeq(tags, ";") {
		if slices.Contains(c.registeredTags, tag) {
			return a.require("Sys.Modify", "/")
		}
	}
	return nil
}

func (c *cluster) resize(r *request) (any, error) {
	g, err := c.vm(r, "VM.Config.Disk")
	if err != nil {
		return nil, err
	}
	return c.runOn(r, g, "resize", func() error {
		disk := r.params["disk"]
		if err := g.checkChangeable(r.params["digest"]); err != nil {
			return err
		} else if g.config[disk] == "" {
			return fmt.Errorf("disk '%s' does not exist", disk)
		}
		old := property(g.config[disk], "size")
		size := parseSize(r.params["size"])
		if r.params["size"][0] == '+' {
			size += parseSize(old)
		}
		if size < parseSize(old) {
			return errors.New("shrinking disks is not supported")
		}
		// Disks grow in whole extents.
		const extent = 4 << 20
		size = (size + extent - 1) / extent * extent
		if size == g.trueSize {
			return nil
		}
		if plan := c.taskPlans["resize"]; plan != nil && plan.LateFailures > 0 {
			plan.LateFailures--
			g.trueSize = size
			return errors.New("command '/usr/bin/qemu-img resize' failed: got timeout")
		}
		g.config[disk] = strings.Replace(g.config[disk], "size="+old, "size="+formatSize(size), 1)
		return nil
	})
}
