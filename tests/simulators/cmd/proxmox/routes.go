package main

import (
	"maps"
	"net/http"
)

const prefix = "/api2/json"

// parameters maps each name that a call takes to the pattern of its value. A name ending in ! is required.
type parameters map[string]string

const (
	anything  = `(?s).*`
	boolean   = `[01]`
	natural   = `\d+`
	positive  = `[1-9]\d*`
	vmID      = `[1-9]\d{2,8}`
	storageID = `[A-Za-z][\w.-]*[A-Za-z0-9]`
	dnsName   = `[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?(\.[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?)*`
	uuid      = `[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`
	content   = `(images|rootdir|vztmpl|iso|backup|snippets|import)`
	contents  = content + `(,` + content + `)*`
	algorithm = `md5|sha1|sha224|sha256|sha384|sha512`
)

type route struct {
	// call names the route in statistics and actions.
	call, method, path string
	takes              parameters
	handle             func(*request) (any, error)
}

func withConfigKeys(takes parameters) parameters {
	for key, rule := range configKeys {
		takes[key] = rule.pattern
	}
	return takes
}

func fileParameters(more parameters) parameters {
	takes := parameters{
		"content!": `iso|vztmpl|import`, "filename!": `.{1,255}`, "checksum": anything, "checksum-algorithm": algorithm,
	}
	maps.Copy(takes, more)
	return takes
}

func (c *cluster) routes() *http.ServeMux {
	const n, q, s = "/nodes/{node}", "/nodes/{node}/qemu/{vmid}", "/nodes/{node}/storage/{storage}"
	change := withConfigKeys(parameters{"delete": `[\w,;]+`, "digest": `.{0,40}`})
	mux := http.NewServeMux()
	for _, r := range []route{
		{"login", "POST", "/access/ticket", parameters{"username!": `.{1,64}`, "password!": anything}, c.login},
		{"permissions", "GET", "/access/permissions", parameters{"path!": `/.*`}, c.permissions},
		{"pools", "GET", "/pools", nil, c.listPools},
		{"version", "GET", "/version", nil, version},
		{"resources", "GET", "/cluster/resources", parameters{"type!": `vm`}, c.listAllGuests},
		{"cluster-status", "GET", "/cluster/status", nil, c.clusterStatus},
		{"nextid", "GET", "/cluster/nextid", parameters{"vmid": vmID}, c.nextID},
		{"nodes", "GET", "/nodes", nil, c.listNodes},
		{"node-status", "GET", n + "/status", nil, c.nodeStatus},
		{"certificates", "GET", n + "/certificates/info", nil, c.certificates},
		{"dns", "GET", n + "/dns", nil, c.resolver},
		{"network", "GET", n + "/network", parameters{"type!": `any_bridge`}, c.listBridges},
		{"url-metadata", "GET", n + "/query-url-metadata", parameters{"url!": `https?://.*`}, c.urlMetadata},
		{"tasks", "GET", n + "/tasks", parameters{
			"source": `archive|active|all`, "vmid": vmID, "typefilter": anything, "start": natural, "limit": natural,
		}, c.listTasks},
		{"task-status", "GET", n + "/tasks/{upid}/status", nil, c.taskStatus},

		{"storages", "GET", "/storage", nil, c.listStorages},
		{"create-storage", "POST", "/storage", parameters{
			"storage!": storageID, "type!": `dir`, "path!": `/[-/\w.@]*`, "content": contents, "mkdir": boolean,
		}, c.createStorage},
		{"update-storage", "PUT", "/storage/{storage}", parameters{"content!": contents, "digest": anything}, c.updateStorage},
		{"delete-storage", "DELETE", "/storage/{storage}", nil, c.deleteStorage},
		{"node-storages", "GET", n + "/storage", parameters{
			"content": content, "enabled": boolean, "storage": storageID,
		}, c.listNodeStorages},
		{"files", "GET", s + "/content", parameters{"content": content}, c.listFiles},
		{"file", "GET", s + "/content/{volume...}", nil, c.describeFile},
		{"delete-file", "DELETE", s + "/content/{volume...}", parameters{"delay": `[1-9]|[12]\d|30`}, c.deleteFile},
		{"download", "POST", s + "/download-url", fileParameters(parameters{"url!": `https?://.*`}), c.download},
		{"upload", "POST", s + "/upload", fileParameters(nil), c.upload},

		{"vms", "GET", n + "/qemu", nil, c.listOnNode(false)},
		{"containers", "GET", n + "/lxc", nil, c.listOnNode(true)},
		{"create", "POST", n + "/qemu", withConfigKeys(parameters{"vmid!": vmID, "pool": `[\w./-]+`}), c.create},
		{"clone", "POST", q + "/clone", parameters{
			"newid!": vmID, "name": dnsName, "description": anything, "target": dnsName, "full": boolean,
			"storage": storageID, "format": `raw|qcow2|vmdk`, "pool": `[\w./-]+`, "snapname": `[A-Za-z][\w-]{1,39}`,
		}, c.clone},
		{"config", "GET", q + "/config", parameters{"current": boolean}, c.readConfig},
		{"configure", "PUT", q + "/config", change, c.configure},
		{"configure-later", "POST", q + "/config", change, c.configureInTask},
		{"resize", "PUT", q + "/resize", parameters{
			"disk!": `(ide|sata|scsi|virtio)\d+`, "size!": `\+?\d+(\.\d+)?[KMGT]?`, "digest": `.{0,40}`,
		}, c.resize},
		{"snapshots", "GET", q + "/snapshot", nil, c.listSnapshots},
		{"status", "GET", q + "/status/current", nil, c.status},
		{"start", "POST", q + "/status/start", nil, c.start},
		{"stop", "POST", q + "/status/stop", nil, c.stop},
		{"resume", "POST", q + "/status/resume", nil, c.resume},
		{"destroy", "DELETE", q, parameters{"purge": boolean}, c.destroy},
		{"os-info", "GET", q + "/agent/get-osinfo", nil, c.osInfo},
		{"exec", "POST", q + "/agent/exec", parameters{"command!": anything, "input-data": anything}, c.execute},
		{"exec-status", "GET", q + "/agent/exec-status", parameters{"pid!": natural}, c.executionStatus},
		{"interfaces", "GET", q + "/agent/network-get-interfaces", nil, c.interfaces},
	} {
		mux.HandleFunc(r.method+" "+prefix+r.path, func(w http.ResponseWriter, raw *http.Request) { c.serve(w, raw, r) })
		c.declareNames(r.call)
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, raw *http.Request) {
		c.env.Count("unknown", false)
		writeError(w, failure(501, "Method '%s %s' not implemented", raw.Method, raw.URL.Path))
	})
	return mux
}

func version(*request) (any, error) {
	return object{"version": "9.1.1", "release": "9.1", "repoid": "0123456789abcdef"}, nil
}
