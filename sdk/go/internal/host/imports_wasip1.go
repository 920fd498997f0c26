package host

import "unsafe"

var (
	httpCodes   = [...]Code{Denied, CredentialsHeld, InvalidRequest, Untrusted, Unreachable, Interrupted}
	objectCodes = [...]Code{Denied, NotFound, AlreadyExists, Conflict, InvalidObject, UnknownKind, Unavailable}
)

// result has room for the largest value that an import returns.
type result struct {
	failed  bool
	payload [7]uint32
}

type failure struct {
	code    uint8
	message span
}

// fallible calls an import with the address for its result. The value is good until leave.
func fallible[T any](codes []Code, call func(result uint32)) (value T, err error) {
	at := place(result{})
	call(at)
	payload := at + uint32(unsafe.Offsetof(result{}.payload))
	if pointer[result](at).failed {
		why := pointer[failure](payload)
		return value, &Error{codes[why.code], liftString(why.message)}
	}
	return *pointer[T](payload), nil
}

type httpRequest struct {
	method, url, headers, body span
	trust                      trust
	identity                   option[[2]span]
	operation                  option[span]
}

type trust struct {
	systemRoots bool
	caBundle    option[span]
	thumbprints span
	unchecked   bool
}

type httpResponse struct {
	status                uint16
	reason, headers, body span
}

//go:wasmimport capwasm:provider/http@0.1.1 send
func send(request, result uint32)

//go:wasmimport capwasm:provider/http@0.1.1 send-within
func sendWithin(arguments, result uint32)

func Send(r HTTPRequest) (HTTPResponse, error) {
	defer leave(enter())
	request := httpRequest{
		lowerString(r.Method), lowerString(r.URL), lowerList(r.Headers, lowerPair), lowerBytes(r.Body),
		trust{r.SystemRoots, lowerOptional(r.CABundle), lowerList(r.Thumbprints, lowerString), r.Unchecked},
		option[[2]span]{r.Certificate != "" || r.Key != "", lowerPair(Pair{r.Certificate, r.Key})},
		lowerOptional(r.Operation),
	}
	reply, err := fallible[httpResponse](httpCodes[:], func(result uint32) {
		if r.TimeoutMilliseconds == 0 {
			send(place(request), result)
			return
		}
		sendWithin(place(struct {
			request      httpRequest
			milliseconds uint32
		}{request, r.TimeoutMilliseconds}), result)
	})
	LastStatus = int(reply.status)
	return HTTPResponse{LastStatus, liftString(reply.reason), liftList(reply.headers, liftPair), liftBytes(reply.body)}, err
}

//go:wasmimport capwasm:provider/http@0.1.1 resolve
func resolve(name, nameLength, result uint32)

func Resolve(name string) ([]string, error) {
	defer leave(enter())
	text := lowerString(name)
	list, err := fallible[span](httpCodes[:], func(result uint32) { resolve(text.at, text.length, result) })
	return liftList(list, liftString), err
}

// flat is a collection as the first eight arguments of an import.
func (c Collection) flat() [8]uint32 {
	version, kind, namespace := lowerString(c.APIVersion), lowerString(c.Kind), lowerString(c.Namespace)
	return [8]uint32{
		flag(c.Workload), version.at, version.length, kind.at, kind.length,
		flag(c.Namespace != ""), namespace.at, namespace.length,
	}
}

//go:wasmimport capwasm:provider/objects@0.1.1 get
func get(c0, c1, c2, c3, c4, c5, c6, c7, name, nameLength, cached, result uint32)

// Get returns an empty text if there is no such object.
func Get(from Collection, name string, cached bool) (string, error) {
	defer leave(enter())
	c, n := from.flat(), lowerString(name)
	object, err := fallible[option[span]](objectCodes[:], func(result uint32) {
		get(c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7], n.at, n.length, flag(cached), result)
	})
	return liftOptional(object), err
}

//go:wasmimport capwasm:provider/objects@0.1.1 list-page
func listPage(c0, c1, c2, c3, c4, c5, c6, c7, selector, selectorLength, cached, hasToken, token, tokenLength, result uint32)

// ListPage takes an empty token for the first page, and returns one with the last.
func ListPage(from Collection, selector string, cached bool, token string) (objects []string, next string, err error) {
	defer leave(enter())
	c, s, t := from.flat(), lowerString(selector), lowerString(token)
	page, err := fallible[struct {
		objects span
		next    option[span]
	}](objectCodes[:], func(result uint32) {
		listPage(c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7], s.at, s.length, flag(cached), flag(token != ""), t.at, t.length, result)
	})
	return liftList(page.objects, liftString), liftOptional(page.next), err
}

//go:wasmimport capwasm:provider/objects@0.1.1 create
func create(c0, c1, c2, c3, c4, c5, c6, c7, object, objectLength, result uint32)

func Create(in Collection, object string) (string, error) {
	defer leave(enter())
	c, o := in.flat(), lowerString(object)
	stored, err := fallible[span](objectCodes[:], func(result uint32) {
		create(c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7], o.at, o.length, result)
	})
	return liftString(stored), err
}

//go:wasmimport capwasm:provider/objects@0.1.1 patch
func patch(c0, c1, c2, c3, c4, c5, c6, c7, name, nameLength, patch, patchLength, result uint32)

//go:wasmimport capwasm:provider/objects@0.1.1 patch-status
func patchStatus(c0, c1, c2, c3, c4, c5, c6, c7, name, nameLength, patch, patchLength, result uint32)

func Patch(in Collection, name, mergePatch string, status bool) (string, error) {
	defer leave(enter())
	c, n, p, call := in.flat(), lowerString(name), lowerString(mergePatch), patch
	if status {
		call = patchStatus
	}
	stored, err := fallible[span](objectCodes[:], func(result uint32) {
		call(c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7], n.at, n.length, p.at, p.length, result)
	})
	return liftString(stored), err
}

//go:wasmimport capwasm:provider/objects@0.1.1 delete
func deleteObject(c0, c1, c2, c3, c4, c5, c6, c7, name, nameLength, hasUID, uid, uidLength, result uint32)

func DeleteObject(from Collection, name, uid string) error {
	defer leave(enter())
	c, n, u := from.flat(), lowerString(name), lowerString(uid)
	_, err := fallible[bool](objectCodes[:], func(result uint32) {
		deleteObject(c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7], n.at, n.length, flag(uid != ""), u.at, u.length, result)
	})
	return err
}

//go:wasmimport capwasm:provider/objects@0.1.1 bootstrap-data
func bootstrapData(result uint32)

func BootstrapData() (data []byte, format string, found bool, err error) {
	defer leave(enter())
	bootstrap, err := fallible[option[struct {
		data   span
		format option[span]
	}]](objectCodes[:], bootstrapData)
	if !bootstrap.some {
		return nil, "", false, err
	}
	return liftBytes(bootstrap.value.data), liftOptional(bootstrap.value.format), true, nil
}

//go:wasmimport capwasm:provider/log@0.1.1 write
func write(level, message, messageLength, fields, fieldCount uint32)

func Log(level Level, message string, fields []Pair) {
	defer leave(enter())
	m, f := lowerString(message), lowerList(fields, lowerPair)
	write(uint32(level), m.at, m.length, f.at, f.length)
}

//go:wasmimport capwasm:provider/log@0.1.1 event
func event(warning, reason, reasonLength, message, messageLength uint32)

func Event(warning bool, reason, message string) {
	defer leave(enter())
	r, m := lowerString(reason), lowerString(message)
	event(flag(warning), r.at, r.length, m.at, m.length)
}

//go:wasmimport capwasm:provider/log@0.1.1 mask
func mask(secret, secretLength uint32)

func Mask(secret string) {
	defer leave(enter())
	s := lowerString(secret)
	mask(s.at, s.length)
}

//go:wasmimport capwasm:provider/cache@0.1.1 get
func cacheGet(key, keyLength, result uint32)

func CacheGet(key string) ([]byte, bool) {
	defer leave(enter())
	k, result := lowerString(key), place(option[span]{})
	cacheGet(k.at, k.length, result)
	if entry := pointer[option[span]](result); entry.some {
		return liftBytes(entry.value), true
	}
	return nil, false
}

//go:wasmimport capwasm:provider/cache@0.1.1 set
func cacheSet(key, keyLength, value, valueLength, seconds uint32)

func CacheSet(key string, value []byte, seconds uint32) {
	defer leave(enter())
	k, v := lowerString(key), lowerBytes(value)
	cacheSet(k.at, k.length, v.at, v.length, seconds)
}

//go:wasmimport capwasm:provider/cache@0.1.1 remove
func cacheRemove(key, keyLength uint32)

func CacheRemove(key string) {
	defer leave(enter())
	k := lowerString(key)
	cacheRemove(k.at, k.length)
}

//go:wasmimport capwasm:provider/lock@0.1.1 try-lock
func tryLock(name, nameLength uint32) uint32

func TryLock(name string) bool {
	defer leave(enter())
	n := lowerString(name)
	return tryLock(n.at, n.length) != 0
}
