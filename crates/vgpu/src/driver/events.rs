//! The events on which a runtime's threads sleep until a GPU has finished something.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// The slots of the page of signal events. Other events are numbered above them.
pub(super) const SLOTS: u32 = 4096;

struct Event {
    is_set: bool,
    resets_itself: bool,
    /// It grows each time that it is set. All who wait then are woken, although the first resets it.
    age: u64,
}

#[derive(Default)]
pub(super) struct Events {
    events: Mutex<BTreeMap<u32, Event>>,
    changed: Condvar,
}

impl Events {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<u32, Event>> {
        self.events.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn create(&self, has_slot: bool, resets_itself: bool) -> Result<u32, c_int> {
        let mut events = self.lock();
        let mut ids = if has_slot { 1..SLOTS } else { SLOTS..u32::MAX };
        let id = ids
            .find(|id| !events.contains_key(id))
            .ok_or(libc::ENOSPC)?;
        events.insert(
            id,
            Event {
                is_set: false,
                resets_itself,
                age: 1,
            },
        );
        Ok(id)
    }

    pub(super) fn destroy(&self, id: u32) {
        self.lock().remove(&id);
        self.changed.notify_all();
    }

    pub(super) fn set(&self, id: u32) {
        self.set_each(|it| it == id);
    }

    /// Sets the signal events that an interrupt may mean: a kernel sends only the low byte of the id.
    pub(super) fn interrupt(&self, message: u32) {
        self.set_each(|id| id < SLOTS && id as u8 == message as u8);
    }

    fn set_each(&self, is_meant: impl Fn(u32) -> bool) {
        for (_, event) in self.lock().iter_mut().filter(|(id, _)| is_meant(**id)) {
            event.is_set = true;
            event.age += 1;
        }
        self.changed.notify_all();
    }

    pub(super) fn reset(&self, id: u32) {
        if let Some(event) = self.lock().get_mut(&id) {
            event.is_set = false;
        }
    }

    /// Whether one of the events, or all of them, came in time. One that is destroyed counts as come.
    ///
    /// Each has the age that the runtime last saw, or 0, and a signal event gets its present one.
    pub(super) fn wait(
        &self,
        wanted: &mut [(u32, &mut u64)],
        for_all: bool,
        timeout: Duration,
    ) -> bool {
        let events = self.lock();
        let seen = |(id, age): &(u32, &mut u64)| match **age {
            age @ 1.. if *id < SLOTS => (*id, Some(age)),
            _ => (*id, events.get(id).map(|it| it.age)),
        };
        let ages: Vec<_> = wanted.iter().map(seen).collect();
        let is_waiting = |events: &mut BTreeMap<u32, Event>| {
            let mut come = ages.iter().map(|(id, age)| {
                events
                    .get(id)
                    .is_none_or(|it| it.is_set || Some(it.age) != *age)
            });
            !if for_all {
                come.all(|it| it)
            } else {
                come.any(|it| it)
            }
        };
        let waited = self.changed.wait_timeout_while(events, timeout, is_waiting);
        let (mut events, result) = waited.unwrap_or_else(PoisonError::into_inner);
        for (id, age) in wanted.iter_mut().filter(|_| !result.timed_out()) {
            if let Some(event) = events.get_mut(id) {
                event.is_set &= !event.resets_itself;
                if **age > 0 && *id < SLOTS {
                    **age = event.age;
                }
            }
        }
        !result.timed_out()
    }
}
