package main

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
)

// readSeed returns the files in the root directory of an ISO 9660 image labelled cidata, or nil. Their names are Joliet's
// or else Rock Ridge's.
func readSeed(iso []byte) (files map[string]string) {
	// A truncated or malformed image is one that does not mount.
	defer func() {
		if recover() != nil {
			files = nil
		}
	}()
	const sector = 2048
	iso = iso[:len(iso):len(iso)]
	extent := func(record []byte) []byte {
		return iso[binary.LittleEndian.Uint32(record[2:])*sector:][:binary.LittleEndian.Uint32(record[10:])]
	}
	descriptor := iso[16*sector:]
	if string(descriptor[:6]) != "\x01CD001" || !strings.EqualFold(strings.TrimRight(string(descriptor[40:72]), " \x00"), "cidata") {
		return nil
	}
	nameOf := rockRidgeName
	for other := descriptor; other[0] != 255; other = other[sector:] {
		if other[0] == 2 && string(other[88:90]) == "%/" {
			descriptor, nameOf = other, jolietName
		}
	}
	files = map[string]string{}
	for records := extent(descriptor[156:]); len(records) > 0 && records[0] != 0; records = records[records[0]:] {
		if isDirectory := records[25]&2 != 0; !isDirectory {
			files[nameOf(records[:records[0]])] = string(extent(records))
		}
	}
	return files
}

func jolietName(record []byte) string {
	var name []uint16
	for at := 0; at+1 < int(record[32]); at += 2 {
		name = append(name, binary.BigEndian.Uint16(record[33+at:]))
	}
	return strings.TrimSuffix(string(utf16.Decode(name)), ";1")
}

// rockRidgeName reads the entry NM among those that follow a record's own name, which is padded to an odd length.
func rockRidgeName(record []byte) string {
	for entries := record[33+int(record[32]|1):]; len(entries) > 4 && entries[2] != 0; entries = entries[entries[2]:] {
		if bytes.HasPrefix(entries, []byte("NM")) {
			return string(entries[5:entries[2]])
		}
	}
	return ""
}
