//go:build !wasip1

package host

import "errors"

// Outside a plugin these let vet, editors and unit tests work. Nothing is stored, and no request is sent.

var errNoHost = errors.New("only a plugin can call the host: test this with `capwasm plugin test`")

func Send(HTTPRequest) (HTTPResponse, error) { return HTTPResponse{}, errNoHost }

func Resolve(string) ([]string, error) { return nil, errNoHost }

func Get(Collection, string, bool) (string, error) { return "", errNoHost }

func ListPage(Collection, string, bool, string) ([]string, string, error) { return nil, "", errNoHost }

func Create(Collection, string) (string, error) { return "", errNoHost }

func Patch(Collection, string, string, bool) (string, error) { return "", errNoHost }

func DeleteObject(Collection, string, string) error { return errNoHost }

func BootstrapData() ([]byte, string, bool, error) { return nil, "", false, errNoHost }

func Log(Level, string, []Pair) {}

func Event(bool, string, string) {}

func Mask(string) {}

func CacheGet(string) ([]byte, bool) { return nil, false }

func CacheSet(string, []byte, uint32) {}

func CacheRemove(string) {}

func TryLock(string) bool { return true }
