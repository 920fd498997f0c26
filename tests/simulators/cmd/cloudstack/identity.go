package main

import (
	"slices"
	"strings"
)

var limitedResources = []string{"vm", "cpu", "memory"}

var identityCommands = map[string]command{
	"listDomains":      {takes: "id:domain name level:number listall:boolean" + paged, adminOnly: true, answer: listing("domain", "level")},
	"listAccounts":     {takes: "id:account name domainid:domain listall:boolean" + paged, answer: listAccounts},
	"listUsers":        {takes: "account domainid:domain listall:boolean" + paged, answer: listUsers},
	"listProjects":     {takes: "id:project name account domainid:domain listall:boolean" + paged, answer: listProjects},
	"getUserKeys":      {takes: "id!:user", answer: getUserKeys},
	"listCapabilities": {answer: listCapabilities},
	"listApis":         {takes: "name!", answer: listAPIs},
}

func isAdmin(account *record) bool {
	return account.text("accounttype") == "1"
}

func (q *call) seesAccount(account *record) bool {
	return account == q.caller || isAdmin(q.caller) && (q.given["listall"] == "true" || q.given["domainid"] != "")
}

func listAccounts(q *call) object {
	return q.page("account", q.matching(keep(q.where("account"), q.seesAccount), "domainid"))
}

func listUsers(q *call) object {
	users := keep(q.where("user"), func(user *record) bool { return q.seesAccount(q.byID[user.text("accountid")]) })
	return q.page("user", q.matching(users, "account", "domainid"))
}

func listProjects(q *call) object {
	member := q.caller
	if name := q.given["account"]; name != "" {
		accounts := q.where("account", "name", name, "domainid", q.given["domainid"])
		if len(accounts) != 1 || !q.actsFor(accounts[0]) {
			refuse(431, "Unable to find account %s in specified domain", name)
		}
		member = accounts[0]
	}
	return q.page("project", q.matching(keep(q.where("project"), func(project *record) bool {
		return slices.Contains(project.members, member) || isAdmin(member) && q.given["listall"] == "true"
	})))
}

func getUserKeys(q *call) object {
	user := q.entity("id")
	if !q.actsFor(q.byID[user.text("accountid")]) {
		refuse(531, "Account %s does not have permission to operate with user %s", q.caller.name(), user.id())
	}
	return object{"userkeys": user.hidden}
}

// roleAllows spares actions, which stand for other people.
func (q *call) roleAllows(command string) bool {
	isListed := q.settings.Role == nil || slices.Contains(q.settings.Role, command)
	return q.atOnce || isListed && !slices.Contains(q.settings.Denied, command)
}

func (q *call) maySend(name string) bool {
	command, known := q.registered(name)
	return known && (!command.adminOnly || isAdmin(q.caller)) && q.roleAllows(name)
}

// listAPIs answers alike for a command that the server lacks and for one that the role does.
func listAPIs(q *call) object {
	name := q.given["name"]
	if !q.maySend(name) {
		refuse(530, "Api Discovery plugin was unable to find an api by that name or process any apis")
	}
	return object{"count": 1, "api": []object{{"name": name, "isasync": q.commands[name].start != nil}}}
}

func (q *call) mayExpunge() bool {
	return isAdmin(q.caller) || q.settings.UsersExpunge
}

func (q *call) seesDestroyed() bool {
	return isAdmin(q.caller) || q.settings.UsersSeeDestroyed
}

func listCapabilities(q *call) object {
	return object{"capability": object{
		"cloudstackversion":         "4.20.0.0",
		"allowuserexpungerecovervm": q.mayExpunge(),
		"allowuserviewdestroyedvm":  q.seesDestroyed(),
	}}
}

// contains tells whether what an account or project owns counts towards the limits of holder.
func (c *cloud) contains(holder, owner *record) bool {
	path := c.byID[owner.text("domainid")].text("path") + "/"
	return holder == owner || holder.kind == "domain" && strings.HasPrefix(path, holder.text("path")+"/")
}

func demand(machine object, resource string) int {
	if resource == "vm" {
		return 1
	}
	return machine[map[string]string{"cpu": "cpunumber", "memory": "memory"}[resource]].(int)
}

func (c *cloud) room(holder *record, resource string) (room int, limited bool) {
	if room, limited = holder.hidden[resource].(int); limited {
		for _, machine := range c.where("virtualmachine") {
			if c.contains(holder, machine.owner) && machine.text("state") != "Destroyed" {
				room -= demand(machine.fields, resource)
			}
		}
	}
	return max(room, 0), limited
}

func (q *call) checkLimits(machine object) {
	for _, holder := range append(q.where("domain"), q.owner()) {
		for _, resource := range limitedResources {
			if room, limited := q.room(holder, resource); limited && q.contains(holder, q.owner()) && room < demand(machine, resource) {
				refuse(535, "Maximum amount of resources of Type = '%s' for %s %s is exceeded", resource, holder.kind, holder.name())
			}
		}
	}
}
