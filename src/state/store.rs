//! The handle by which components read the state and change it.

use std::ops::Deref;

use regscope_ir::settings::Settings;
use yew::prelude::*;

use super::{Action, State, View, Work};

/// The state, and the way to change it.
#[derive(Clone)]
pub struct Store(pub UseReducerHandle<State>);

impl Deref for Store {
    type Target = UseReducerHandle<State>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl PartialEq for Store {
    /// Every change makes a new state, and whatever holds the store draws from it.
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

impl Store {
    /// A callback that dispatches the action made from its input.
    pub fn callback<T>(&self, action: impl Fn(T) -> Action + 'static) -> Callback<T> {
        let dispatcher = self.dispatcher();
        Callback::from(move |input| dispatcher.dispatch(action(input)))
    }

    pub fn view_setter<T: 'static>(&self, set: impl Fn(&mut View, T) + Clone + 'static) -> Callback<T> {
        self.callback(move |input| {
            let set = set.clone();
            Action::View(Box::new(move |view| set(view, input)))
        })
    }

    pub fn configurer<T: 'static>(&self, set: impl Fn(&mut Settings, T) + Clone + 'static) -> Callback<T> {
        self.callback(move |input| {
            let set = set.clone();
            Action::Configure(Box::new(move |settings| set(settings, input)))
        })
    }

    /// A callback that sets `key` to its input.
    pub fn setter(&self, key: &str) -> Callback<String> {
        let key = key.to_owned();
        self.configurer(move |settings, value| settings.set(&key, value))
    }

    /// A click handler that sets `key` to `value`.
    pub fn on_click_set(&self, key: &str, value: impl ToString) -> Callback<MouseEvent> {
        let value = value.to_string();
        self.setter(key).reform(move |_| value.clone())
    }
}

#[derive(PartialEq, Properties)]
pub struct StoreProps {
    pub store: Store,
}

/// For a component that can also open another work, in a new history entry.
#[derive(PartialEq, Properties)]
pub struct OpenProps {
    pub store: Store,
    pub open: Callback<Work>,
}
