package capwasm

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// Tracker follows work that the infrastructure does in the background, in place of a vendor SDK's waiting functions.
// Keep one in the object's status:
//
//	tasks := &machine.Status.Tasks
//	if err := tasks.Follow(pass, jobState); err != nil {
//		return err
//	}
//	if server == nil {
//		return tasks.Start(pass, "Creating", "creating the server", createServer)
//	}
//	tasks.Finish()
//
// Status can be lost, so it only spares requests, shows failures and spaces out further tries. What prevents a
// duplicate is looking before creating.
type Tracker struct {
	Task   Task       `json:"task,omitzero" description:"The task that was last started."`
	Failed FailedTask `json:"failedTask,omitzero" description:"The last task that failed, until the object needs no further one."`
}

// Task is one that a [Tracker] has started.
type Task struct {
	ID     string    `json:"id,omitempty" description:"What the infrastructure calls it. It is empty once the task has ended."`
	Reason string    `json:"reason" description:"The step in one word."`
	Step   string    `json:"step" description:"The step in full."`
	Since  time.Time `json:"since" description:"When it began or, once it has ended, when that was seen."`
}

// FailedTask is one that a [Tracker] found to have failed.
type FailedTask struct {
	Step       string    `json:"step" description:"What it was to do."`
	Error      string    `json:"error" description:"What the infrastructure said."`
	Count      int32     `json:"count" description:"How often that step has failed."`
	RetryAt    time.Time `json:"retryAt" description:"When the step is tried again."`
	Generation int64     `json:"generation" description:"The generation that it failed for. A later one is tried at once."`
}

// TaskState is what the infrastructure says of a task.
type TaskState int

// The states of a task.
const (
	// TaskRunning includes one that is queued.
	TaskRunning TaskState = iota
	// TaskEnded means that it succeeded, or that the infrastructure no longer knows it.
	TaskEnded
	// TaskFailed comes with an error that says why.
	TaskFailed
)

const (
	// effectDelay is how long after its end a task's effect may take to show.
	effectDelay  = 5 * time.Second
	firstRetry   = 5 * time.Second
	longestRetry = 5 * time.Minute
	longestPoll  = 15 * time.Second
)

// Follow asks after the task, if one is under way, and returns nil once none is. It returns a wait while the task
// runs, and a transient error when it has failed. An error of ask without [TaskFailed] is returned as it is.
func (t *Tracker) Follow(pass *Pass, ask func(id string) (TaskState, error)) error {
	if t.Task.ID == "" {
		return nil
	}
	switch state, err := ask(t.Task.ID); {
	case state == TaskFailed:
		return t.fail(pass, t.Task.Step, cmp.Or(err, errors.New("it failed")))
	case err != nil:
		return err
	case state == TaskRunning:
		return t.wait()
	}
	t.Task.ID, t.Task.Since = "", now()
	return nil
}

// Start calls begin, which starts a task and returns its ID, and records an Event. It always returns an error that ends
// the pass. After a failure of the same step it first waits, twice as long each time. A step that is still needed a
// while after its task has ended counts as failed.
func (t *Tracker) Start(pass *Pass, reason, step string, begin func() (id string, err error)) error {
	if t.Task.Step == step {
		if t.Task.ID != "" || now().Before(t.Task.Since.Add(effectDelay)) {
			return t.wait()
		}
		return t.fail(pass, step, errors.New("its task has ended, but nothing changed"))
	}
	if t.Failed.Step == step && t.Failed.Generation == pass.object.Meta().Generation && now().Before(t.Failed.RetryAt) {
		return t.Failed.stop().After(t.Failed.RetryAt.Sub(now()))
	}
	id, err := begin()
	if err != nil {
		return fmt.Errorf("%s: %w", step, err)
	}
	Event(reason, "%s", step)
	t.Task = Task{id, reason, step, now()}
	return t.wait()
}

// Finish forgets all tasks and failures. Call it when the object needs no further task.
func (t *Tracker) Finish() { *t = Tracker{} }

func (t *Tracker) fail(pass *Pass, step string, why error) error {
	count := int32(1)
	if t.Failed.Step == step {
		count = t.Failed.Count + 1
	}
	pause := min(firstRetry<<min(max(count-1, 0), 10), longestRetry)
	*t = Tracker{Failed: FailedTask{step, why.Error(), count, now().Add(pause), pass.object.Meta().Generation}}
	Warn(t.Failed.stop())
	return t.Failed.stop()
}

// wait looks again soon after a young task, and seldom after an old one.
func (t *Tracker) wait() error {
	message := t.Task.Step
	if t.Failed.Step == t.Task.Step {
		message += " again, after: " + t.Failed.Error
	}
	return Waiting(t.Task.Reason, "%s", message).After(min(now().Sub(t.Task.Since)/4, longestPoll))
}

func (f FailedTask) stop() *Stop { return Transient("TaskFailed", "%s: %s", f.Step, f.Error) }

// now is in whole seconds, as Kubernetes stores times.
var now = func() time.Time { return time.Now().UTC().Truncate(time.Second) }
