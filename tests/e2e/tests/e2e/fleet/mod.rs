//! Upgrades, moves, restores and the other moments at which a provider could destroy a fleet. One cluster on each
//! provider is created by the steps on its page, and goes through them in turn by the commands in docs/moving.md and
//! docs/upgrading.md. No step may change a server.

mod copying;
mod drill;
mod looking;
mod moving;
mod restore;
mod teardown;
mod uninstall;
mod upgrade;

use anyhow::Result;
use capwasm_e2e::fleet::{Fleet, management::Management, step};

#[tokio::test]
async fn a_fleet_is_copied_moved_restored_upgraded_and_left_with_no_machine_touched() -> Result<()> {
    let installing = async { tokio::try_join!(Management::install(), Management::install()) };
    let (first, mut second) = step("install two management clusters", installing).await?;
    let fleet = step("create a cluster on each provider", Fleet::create(&first)).await?;

    step("look at it", looking::with_nothing_changed(&fleet, &first)).await?;
    step("copy it and delete the copies", copying::into_other_namespaces(&fleet, &first)).await?;
    step("move to the fresh one", moving::out(&fleet, &first, &second)).await?;
    step("move back", moving::back(&fleet, &second, &first)).await?;
    step("hold a drill", drill::and_abandon_it(&fleet, &first, &mut second)).await?;
    step("restore a backup", restore::after_a_loss(&fleet, &first, &second)).await?;
    step("roll the host forward and back", upgrade::by_rolling(&fleet, &mut second)).await?;
    step("upgrade with clusterctl", upgrade::by_clusterctl(&fleet, &mut second)).await?;
    let grants = step("uninstall", uninstall::leaving_the_fleet(&fleet, &second)).await?;
    step("install again", uninstall::and_return(&fleet, &mut second, &grants)).await?;
    step("delete the clusters", fleet.delete(&second)).await
}
