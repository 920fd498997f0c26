//! The IP blocks that the provider reserves, for a cluster's endpoint or for a MachineDeployment.

use crate::client::{Cloud, IpBlock, Queue, Write, busy, ip_block_path};
use crate::tasks::Requests;
use capwasm_sdk::prelude::*;

/// One block, known by its name and location.
pub struct NamedBlock<'a> {
    pub cloud: &'a Cloud,
    pub name: String,
    pub location: String,
}

pub fn not_reserved(ip: &str, location: &str) -> Stop {
    let message = format!("no IP block in {location} that is shared with the token's user holds {ip}");
    Stop::transient("IPBlockNotFound", message)
}

impl NamedBlock<'_> {
    /// The block once it is usable, or `None` if it has not been asked for. Then the caller has the turn to do so.
    pub fn usable(&self) -> Result<Option<IpBlock>> {
        if let Some(block) = self.find()?.filter(IpBlock::is_available) {
            return Ok(Some(block));
        }
        self.take_turn()?;
        match self.find()? {
            Some(block) if !block.is_available() => {
                Err(busy("IPBlockBusy", format!("IP block {} is not available yet", self.name)))
            }
            found => Ok(found),
        }
    }

    /// The step that reserves it, and its write.
    pub fn reservation(&self) -> (String, Write) {
        (format!("reserving IP block {}", self.name), Write::reserve_ip_block(&self.name, &self.location))
    }

    /// Succeeds once every block of this name is gone, or is one that `must_stay`.
    pub fn release(&self, requests: &mut Requests, must_stay: impl Fn(&IpBlock) -> Result<bool>) -> Result<()> {
        let queue = self.take_turn()?;
        for block in self.namesakes()? {
            queue.wait_for(&format!("IP block {}", self.name), |request| request.changes(&ip_block_path(&block.id)))?;
            if !must_stay(&block)? {
                let purpose = format!("releasing IP block {} ({})", self.name, block.id);
                return Err(requests.send(&purpose, &Write::delete_ip_block(&block.id)));
            }
        }
        Ok(())
    }

    fn take_turn(&self) -> Result<Queue> {
        lock::acquire(&self.name)?;
        let queue = self.cloud.queue("/ipblocks")?;
        queue.wait_for(&format!("IP block {}", self.name), |request| request.creates("ipblocks", &self.name))?;
        Ok(queue)
    }

    fn find(&self) -> Result<Option<IpBlock>> {
        let mut blocks = self.namesakes()?;
        if blocks.len() > 1 {
            let message = format!("{} IP blocks in {} are named {}", blocks.len(), self.location, self.name);
            return Err(Stop::transient("AmbiguousIPBlock", message));
        }
        Ok(blocks.pop())
    }

    fn namesakes(&self) -> Result<Vec<IpBlock>> {
        let mut blocks = self.cloud.ip_blocks()?;
        blocks.retain(|block| {
            block.properties.name.as_ref() == Some(&self.name) && block.properties.location == self.location
        });
        Ok(blocks)
    }
}
