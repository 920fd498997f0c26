package main

import (
	"cmp"
	"errors"
	"math"
	"net/http"
	"strconv"
	"time"
)

// quirks choose between behaviours that the cloud may show. Each action changes only the fields that it names.
type quirks struct {
	// HideUntilDone makes a new resource 404 and unlisted, rather than BUSY, until its request is done.
	HideUntilDone bool
	// RefuseLate accepts a write that breaks a rule between resources, and fails its request.
	RefuseLate bool
	// PageSize caps every list.
	PageSize int
	// OmitLocation leaves the Location header off accepted writes.
	OmitLocation bool
	// NoSSDZones refuses a zone for an SSD, which the API offers only where it is available.
	NoSSDZones bool
}

// fault answers the next Count calls of one name, or of any, with an error.
type fault struct {
	Call       string
	Status     int
	Count      int
	RetryAfter int
	// AfterAccepting lets the call take effect all the same.
	AfterAccepting bool
}

func (c *cloud) failCalls(f fault) (any, error) {
	if f.Status < 400 || f.Status > 599 {
		return nil, errors.New("status must be from 400 to 599")
	}
	f.Count = cmp.Or(f.Count, 1)
	c.faults = append(c.faults, &f)
	return nil, nil
}

func (c *cloud) takeFault(call string) *fault {
	for _, f := range c.faults {
		if f.Count > 0 && cmp.Or(f.Call, call) == call {
			f.Count--
			return f
		}
	}
	return nil
}

func (f *fault) answer(header http.Header) error {
	if f.RetryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(f.RetryAfter))
	}
	return apiError{f.Status, strconv.Itoa(f.Status), http.StatusText(f.Status)}
}

// limiter is a token bucket. Until it is set, it admits everything.
type limiter struct {
	PerMinute, Burst int
	used             float64
	last             time.Time
}

func (c *cloud) setRateLimit(l limiter) (any, error) {
	if l.PerMinute < 1 || l.Burst < 1 {
		return nil, errors.New("perMinute and burst must be positive")
	}
	c.limiter = l
	return nil, nil
}

func (l *limiter) admit(now time.Time, header http.Header) (err error) {
	burst := cmp.Or(l.Burst, 300)
	if l.PerMinute > 0 {
		perSecond := float64(l.PerMinute) / 60
		l.used, l.last = max(l.used-now.Sub(l.last).Seconds()*perSecond, 0), now
		if excess := l.used + 1 - float64(burst); excess > 0 {
			header.Set("Retry-After", strconv.Itoa(int(math.Ceil(excess/perSecond))))
			err = apiError{http.StatusTooManyRequests, "429", "Too many requests"}
		} else {
			l.used++
		}
	}
	header.Set("X-RateLimit-Limit", strconv.Itoa(cmp.Or(l.PerMinute, 600)))
	header.Set("X-RateLimit-Burst", strconv.Itoa(burst))
	header.Set("X-RateLimit-Remaining", strconv.Itoa(int(float64(burst)-l.used)))
	return err
}
