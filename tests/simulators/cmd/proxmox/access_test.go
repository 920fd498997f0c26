package main

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// documentedPrivileges reads the manual's table. A row without a path continues the one above, and what is in
// parentheses is for another version.
func documentedPrivileges(t *testing.T, provider string) map[string][]string {
	page, err := os.ReadFile("../../../../docs/providers/" + provider + ".md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "\n## Privileges\n")
	section, _, _ = strings.Cut(section, "\n## ")
	row := regexp.MustCompile("(?m)^\\| (?:`(/[^`]*)`)?[^|]*\\|([^(\n]*)")
	privilege := regexp.MustCompile("`([A-Z][\\w.]*\\.)\\{?([\\w,]+)\\}?`")
	acl, at := map[string][]string{}, ""
	for _, cells := range row.FindAllStringSubmatch(section, -1) {
		if cells[1] != "" {
			at = cells[1]
		}
		for _, parts := range privilege.FindAllStringSubmatch(cells[2], -1) {
			for last := range strings.SplitSeq(parts[2], ",") {
				acl[at] = append(acl[at], parts[1]+last)
			}
		}
	}
	return acl
}

func TestEachTokenHasExactlyThePrivilegesInItsManual(t *testing.T) {
	for provider, token := range map[string]string{"proxmox": tokenID, "capmox": capmoxTokenID} {
		documented, held := documentedPrivileges(t, provider), initialAccounts()[token].acl
		for _, acl := range []map[string][]string{documented, held} {
			for _, privileges := range acl {
				slices.Sort(privileges)
			}
		}
		if !reflect.DeepEqual(documented, held) {
			t.Fatalf("%s's manual lists %v, and the token has %v", provider, documented, held)
		}
	}
}
