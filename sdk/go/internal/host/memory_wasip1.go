package host

import (
	"strings"
	"unsafe"
)

// All that crosses the boundary lies in an arena outside Go's heap. The host allocates while Go's runtime is still
// starting, and at moments when no import may be called, whereas the collector reads the clock, which is one.
var arena struct{ start, next, end uint32 }

const page = 64 << 10

// sbrk is how Go's runtime grows the memory. It would overwrite pages that were obtained in any other way.
//
//go:linkname sbrk runtime.sbrk
func sbrk(bytes uintptr) unsafe.Pointer

//go:wasmexport cabi_realloc
func realloc(old, oldSize, align, size uint32) uint32 {
	at := (arena.next + align - 1) &^ (align - 1)
	if arena.end == 0 || uint64(at)+uint64(size) > uint64(arena.end) {
		// The spare page takes what follows a large body. A quarter more keeps slowly growing ones from each needing a chunk.
		length := (size + size/4 + 2*page - 1) &^ (page - 1)
		at = uint32(uintptr(sbrk(uintptr(length))))
		if at == 0 {
			panic("out of memory")
		}
		arena.start, arena.end = at, at+length
	}
	arena.next = at + size
	if oldSize > 0 {
		copy(view[byte](span{at, size}), view[byte](span{old, oldSize}))
	}
	return at
}

// enter begins a call to an import. Its result goes to leave.
func enter() uint32 {
	reserveStack(0)
	return arena.next
}

// leave frees what was allocated since enter.
func leave(mark uint32) {
	// A later chunk lies at a higher address.
	arena.next = max(mark, arena.start)
}

// reserveStack grows the stack beforehand, since doing so within realloc could read the clock.
//
//go:noinline
func reserveStack(index int) byte {
	var room [2048]byte
	room[index]++
	return room[len(room)-1-index]
}

// span is a string or a list. Go lays out the structs of this package's ABI files as the canonical ABI does.
type span struct{ at, length uint32 }

type option[T any] struct {
	some  bool
	value T
}

func some[T any](value T) option[T] { return option[T]{true, value} }

func pointer[T any](at uint32) *T { return (*T)(unsafe.Add(nil, at)) }

func view[T any](list span) []T {
	if list.length == 0 {
		return nil
	}
	return unsafe.Slice(pointer[T](list.at), list.length)
}

func allocate[T any](count int) span {
	var item T
	return span{realloc(0, 0, uint32(unsafe.Alignof(item)), uint32(unsafe.Sizeof(item))*uint32(count)), uint32(count)}
}

// place copies a value into the arena, and returns its address.
func place[T any](value T) uint32 {
	at := allocate[T](1).at
	*pointer[T](at) = value
	return at
}

func flag(value bool) uint32 {
	if value {
		return 1
	}
	return 0
}

func lowerBytes[T string | []byte](data T) span {
	list := allocate[byte](len(data))
	copy(view[byte](list), data)
	return list
}

// lowerString mends text that was cut within a character, for which the host would end the call.
func lowerString(text string) span { return lowerBytes(strings.ToValidUTF8(text, "\uFFFD")) }

func lowerOptional(text string) option[span] { return option[span]{text != "", lowerString(text)} }

func lowerPair(pair Pair) [2]span { return [2]span{lowerString(pair[0]), lowerString(pair[1])} }

func lowerList[From, To any](items []From, lower func(From) To) span {
	list := allocate[To](len(items))
	for index, item := range items {
		view[To](list)[index] = lower(item)
	}
	return list
}

func liftBytes(list span) []byte { return append([]byte{}, view[byte](list)...) }

func liftString(text span) string { return string(view[byte](text)) }

func liftOptional(text option[span]) string {
	if !text.some {
		return ""
	}
	return liftString(text.value)
}

func liftPair(pair [2]span) Pair { return Pair{liftString(pair[0]), liftString(pair[1])} }

func liftList[From, To any](list span, lift func(From) To) []To {
	items := make([]To, list.length)
	for index, item := range view[From](list) {
		items[index] = lift(item)
	}
	return items
}
