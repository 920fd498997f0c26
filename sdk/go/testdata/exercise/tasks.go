package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"capwasm.example/sdk/capwasm"
	"capwasm.example/sdk/internal/host"
)

func runTask(_ context.Context, pass *capwasm.Pass, task *GoTask) error {
	var results []string
	note := func(values ...any) { results = append(results, fmt.Sprintf("%v", values)) }
	request := host.HTTPRequest{Method: "GET", URL: task.Spec.URL}
	if task.Spec.Thumbprint != "" {
		request.Thumbprints = []string{task.Spec.Thumbprint}
	}
	if task.Status.Results != nil {
		return nil
	}
	switch task.Spec.Do {
	case "objects":
		useObjects(pass, task, note)
	case "list":
		count := 0
		for _, err := range capwasm.List[GoTask](capwasm.Client{Cached: true}, "many") {
			if count++; err != nil {
				return err
			}
		}
		note(count)
	case "shared":
		capwasm.CacheSet("public/k", []byte{1, 255}, time.Minute)
		note(capwasm.CacheGet("public/k"))
		capwasm.CacheDelete("public/k")
		note(capwasm.CacheGet("public/k"))
		note(capwasm.Lock("l"))
		note(capwasm.LookupHost("a.example"))
		capwasm.Mask("hidden-word")
		capwasm.Event("Done", "with %s", "hidden-word")
		capwasm.Warn(capwasm.Permanent("Odd", "very"))
		go func() { select {} }()
	case "request":
		request.Method, request.Headers, request.Body, request.Operation = "PUT", []host.Pair{{"A", "b"}}, []byte("hello"), "Greet"
		reply, err := host.Send(request)
		note(reply.Status, reply.Reason, reply.Headers, string(reply.Body), err)
		_, err = host.Send(host.HTTPRequest{Method: "GET", URL: "https://other.example.test"})
		note(errors.Is(err, capwasm.ErrNotGranted))
	case "large":
		// Together they are larger than the call's memory, and the collector runs in between.
		for page := range 8 {
			reply, err := host.Send(host.HTTPRequest{Method: "GET", URL: fmt.Sprint(task.Spec.URL, page)})
			results = []string{fmt.Sprint(len(reply.Body), err)}
			runtime.GC()
		}
	case "timeout":
		request.TimeoutMilliseconds = 50
		_, err := host.Send(request)
		note(errors.Is(err, capwasm.ErrInterrupted), err)
	case "cut":
		return capwasm.Permanent("Cut", "%s", "café"[:4])
	case "wait":
		return capwasm.Waiting("Busy", "not yet").After(100 * time.Second)
	case "poll":
		for {
			_, _ = host.Send(request)
			time.Sleep(20 * time.Millisecond)
		}
	case "spin":
		for {
			_, _ = host.Send(request)
		}
	case "sleep":
		time.Sleep(time.Minute)
	case "retry":
		request.Method = "POST"
		if reply, err := host.Send(request); err == nil && reply.Status == 504 {
			_, _ = host.Send(request)
		}
	}
	task.Status.Results = results
	return nil
}

func useObjects(pass *capwasm.Pass, task *GoTask, note func(...any)) {
	client, made := capwasm.Client{Namespace: task.Namespace}, &GoTask{}
	note(errors.Is(client.Get("made", made), capwasm.ErrNotFound))
	made.Name, made.OwnerReferences = "made", []capwasm.OwnerReference{capwasm.ControllerReference(task)}
	note(client.Create(made), made.UID != "")
	stale := *made
	note(errors.Is(client.Create(&GoTask{ObjectMeta: capwasm.ObjectMeta{Name: "made"}}), capwasm.ErrAlreadyExists))
	note(client.Update(made, func() { made.Spec.URL = "u" }), client.UpdateStatus(made, func() { made.Status.Results = []string{"s"} }))
	note(errors.Is(client.Update(&stale, func() { stale.Spec.URL = "v" }), capwasm.ErrConflict))
	note(client.Get("made", &stale), stale.Spec.URL, stale.Status.Results)
	note(client.Delete(made), errors.Is(client.Get("made", made), capwasm.ErrNotFound))
	note(pass.Update(func() { task.SetAnnotation("a", "1") }), pass.Update(func() { task.SetAnnotation("b", "2") }))
}
