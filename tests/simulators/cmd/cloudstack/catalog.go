package main

import "slices"

var catalogCommands = map[string]command{
	"listZones":            {takes: "id:zone name" + paged, answer: listing("zone")},
	"listNetworkOfferings": {takes: "name zoneid:zone" + paged, answer: listing("networkoffering")},
	"listVPCOfferings":     {takes: "name zoneid:zone" + paged, answer: listing("vpcoffering")},
	"listServiceOfferings": {takes: "id:serviceoffering name zoneid:zone" + owned, answer: listing("serviceoffering")},
	"listDiskOfferings":    {takes: "id:diskoffering name zoneid:zone" + owned, answer: listing("diskoffering")},
	"listSSHKeyPairs":      {takes: "name" + owned, answer: listing("sshkeypair")},
	"listTemplates":        {takes: "templatefilter! id:template name zoneid:zone" + owned, answer: listTemplates},
}

// listTemplates gives a row for each zone that a template is in, which here is every zone.
func listTemplates(q *call) object {
	isOwn := func(template *record) bool { return template.owner == q.owner() }
	filter := map[string]func(*record) bool{
		"selfexecutable":   isOwn,
		"featured":         func(template *record) bool { return template.text("isfeatured") == "true" },
		"sharedexecutable": func(template *record) bool { return slices.Contains(template.members, q.owner()) },
		"executable":       func(template *record) bool { return isOwn(template) || template.text("ispublic") == "true" },
	}[q.given["templatefilter"]]
	if filter == nil {
		refuse(431, "The simulator has no template filter %s", q.given["templatefilter"])
	}
	templates := keep(q.matching(q.where("template")), filter)
	var rows []*record
	for _, template := range templates {
		for _, zone := range q.where("zone") {
			if wanted := q.entity("zoneid"); wanted == nil || wanted == zone {
				row := &record{kind: "template", owner: template.owner, fields: q.render(template)}
				row.fields["zoneid"] = zone.id()
				rows = append(rows, row)
			}
		}
	}
	return q.page("template", rows)
}
