package capwasm

import (
	"crypto/rand"
	"encoding/hex"
	"strings"
)

const (
	tokenAnnotation        = "infrastructure.cluster.x-k8s.io/creation-token"
	installationAnnotation = "infrastructure.cluster.x-k8s.io/installation"
)

// Mark says whom a resource was made for. Send it in the very request that creates the resource, as tags, labels or
// a description, and pass what you find there to [Pass.CheckOwner] before you change or delete anything.
type Mark struct {
	// Owner is the object, as "namespace/name". Another management cluster may use the same.
	Owner string
	// Token is sixteen random hex digits that tell this object's resources from that one's.
	Token string
}

// Mark returns the object's. It has no token before the first [Pass.PrepareCreate].
func (p *Pass) Mark() Mark {
	meta := p.object.Meta()
	return Mark{meta.Namespace + "/" + meta.Name, meta.Annotations[tokenAnnotation]}
}

// PrepareCreate stores what is needed to find a resource again if the reply to its creation is lost, and returns the
// mark to send. For installation, see [Pass.CheckInstallation].
func (p *Pass) PrepareCreate(installation string) (Mark, error) {
	err := p.bind(installation, func() {
		if p.Mark().Token == "" {
			var token [8]byte
			rand.Read(token[:])
			p.object.Meta().SetAnnotation(tokenAnnotation, hex.EncodeToString(token[:]))
		}
	})
	return p.Mark(), err
}

// CheckOwner returns a permanent error unless a resource, such as "server 7", is the object's own. hasID is whether
// the object's provider ID names it. Anybody can type an ID into a spec, so it takes the owner in the mark, and with
// that the ID or the token.
//
// A deletion passes the error to [Warn], and goes on as if the resource were absent.
func (p *Pass) CheckOwner(resource string, found Mark, hasID bool) error {
	var why string
	switch own, owner := p.Mark(), strings.TrimSpace(found.Owner); {
	case owner == "":
		why = "it was not made by this provider"
	case owner != own.Owner:
		why = "it was made for " + owner
	case hasID || (own.Token != "" && own.Token == strings.TrimSpace(found.Token)):
		return nil
	default:
		why = "it was made for another object of this namespace and name"
	}
	return Permanent("NotOwned", "%s is left alone, because %s", resource, why)
}

// CheckInstallation returns a permanent error if the object's resources were made in another installation, which
// would truthfully say that it has none of them. Call it before you take a resource for gone.
//
// The ID must be the service's own word for the account and site, and not a URL or a credential, since those change.
func (p *Pass) CheckInstallation(id string) error {
	if recorded := p.object.Meta().Annotations[installationAnnotation]; recorded != "" && recorded != id {
		return Permanent("OtherInstallation",
			"its infrastructure was made in %s, but its endpoint and credentials now lead to %s. Point them back. "+
				"If that installation is gone for good, remove the annotation %s", recorded, id, installationAnnotation)
	}
	return nil
}

// BindInstallation is [Pass.CheckInstallation], and also records the ID if none is. Call it once a resource has been
// found, since the record may have been edited away.
func (p *Pass) BindInstallation(id string) error { return p.bind(id, func() {}) }

func (p *Pass) bind(installation string, also func()) error {
	if installation == "" {
		return Transient("UnexpectedReply", "the service did not say which installation it is")
	}
	if err := p.CheckInstallation(installation); err != nil {
		return err
	}
	return p.Update(func() {
		p.object.Meta().SetAnnotation(installationAnnotation, installation)
		also()
	})
}
