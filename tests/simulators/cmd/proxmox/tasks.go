package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"capwasm.example/simulators/control"
)

const (
	defaultTaskTime     = time.Second
	defaultDownloadTime = 3 * time.Second
	// Such a task only rewrites a file, and clients count on that.
	defaultConfigTime = 50 * time.Millisecond
)

type task struct {
	upid, node, kind, id, user string
	pid                        int
	started, ended             time.Time
	exitStatus                 string
}

// taskPlan says how long the tasks of one type take, and how many of the next fail.
type taskPlan struct {
	Type     string
	Seconds  *control.Seconds
	Failures int
	Error    string
	// LateFailures is how many resizes time out after the disk has grown.
	LateFailures int
}

// work is what a task does when its time is up. If it fails, or is planned to, undo runs.
type work struct {
	node, kind, id string
	finish         func() error
	undo           func()
}

// warnings is the result of a task that succeeded all the same.
type warnings int

func (w warnings) Error() string { return fmt.Sprintf("WARNINGS: %d", int(w)) }

func (c *cluster) newTask(node, kind, id, user string) *task {
	t := &task{node: node, kind: kind, id: id, user: user, pid: 4096 + c.next(), started: c.env.Clock.Now()}
	t.upid = fmt.Sprintf("UPID:%s:%08X:%08X:%08X:%s:%s:%s:", t.node, t.pid, t.pid, t.started.Unix(), t.kind, t.id, t.user)
	c.tasks = append(c.tasks, t)
	return t
}

func (c *cluster) run(r *request, w work) (any, error) {
	t := c.newTask(w.node, w.kind, w.id, r.account.name)
	plan := cmp.Or(c.taskPlans[w.kind], c.taskPlans[""], &taskPlan{})
	duration := defaultTaskTime
	if plan.Seconds != nil {
		duration = plan.Seconds.Duration()
	} else if w.kind == "download" {
		duration = defaultDownloadTime
	} else if w.kind == "qmconfig" {
		duration = defaultConfigTime
	}
	if plan.Failures > 0 {
		plan.Failures--
		w.finish = func() error { return errors.New(cmp.Or(plan.Error, "planned failure")) }
	}
	c.env.Clock.After(duration, func() {
		t.ended, t.exitStatus = c.env.Clock.Now(), "OK"
		if err := w.finish(); err != nil {
			t.exitStatus = err.Error()
			if w.undo != nil && !errors.As(err, new(warnings)) {
				w.undo()
			}
		}
	})
	return t.upid, nil
}

func (t *task) describe() object {
	user, token, isToken := strings.Cut(t.user, "!")
	entry := object{
		"upid": t.upid, "node": t.node, "type": t.kind, "id": t.id, "user": user,
		"pid": t.pid, "pstart": t.pid, "starttime": t.started.Unix(),
	}
	if isToken {
		entry["tokenid"] = token
	}
	return entry
}

func (t *task) checkVisible(to *account) error {
	if t.user == to.name {
		return nil
	}
	return to.require("Sys.Audit", "/nodes/"+t.node)
}

func (c *cluster) taskStatus(r *request) (any, error) {
	at := slices.IndexFunc(c.tasks, func(t *task) bool { return t.upid == r.PathValue("upid") && t.node == r.node.name })
	if at < 0 {
		return nil, badParameter("upid", "no such task")
	}
	t := c.tasks[at]
	entry := t.describe()
	entry["status"] = "running"
	if t.exitStatus != "" {
		entry["status"], entry["exitstatus"] = "stopped", t.exitStatus
	}
	return entry, t.checkVisible(r.account)
}

// listTasks gives one page of the running tasks and then the ended ones, each with the newest first.
func (c *cluster) listTasks(r *request) (any, error) {
	source, start, limit := cmp.Or(r.params["source"], "archive"), number(r.params["start"]), number(cmp.Or(r.params["limit"], "50"))
	var running, ended []*task
	for _, t := range slices.Backward(c.tasks) {
		wanted := t.node == r.node.name && t.checkVisible(r.account) == nil &&
			cmp.Or(r.params["typefilter"], t.kind) == t.kind && cmp.Or(r.params["vmid"], t.id) == t.id
		if wanted && t.exitStatus == "" && source != "archive" {
			running = append(running, t)
		} else if wanted && t.exitStatus != "" && source != "active" {
			ended = append(ended, t)
		}
	}
	all, list := append(running, ended...), []object{}
	for _, t := range all[min(start, len(all)):min(start+limit, len(all))] {
		entry := t.describe()
		entry["status"] = cmp.Or(t.exitStatus, "RUNNING")
		if t.exitStatus != "" {
			entry["endtime"] = t.ended.Unix()
		}
		list = append(list, entry)
	}
	return list, nil
}
