//! Why a request was not carried out.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use crate::core::error::Error;
use crate::course::words::{capitalised, sentence};
use crate::render::printable;

#[derive(Debug)]
pub struct Refusal(pub StatusCode, pub String);

pub type Answer<T> = Result<T, Refusal>;

impl Refusal {
    pub fn unfit(why: impl Into<String>) -> Refusal {
        Refusal(StatusCode::UNPROCESSABLE_ENTITY, why.into())
    }

    pub fn missing(what: &str) -> Refusal {
        Refusal(StatusCode::NOT_FOUND, format!("there is no such {what}"))
    }

    /// The page that asked was out of date.
    pub fn overtaken(what: &str) -> Refusal {
        Refusal(
            StatusCode::CONFLICT,
            format!("{what} since this page was loaded, so nothing was saved. Look again before you decide"),
        )
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        match error {
            Error::Input(why) => Refusal::unfit(why),
            Error::Machine(why) => Refusal(StatusCode::INTERNAL_SERVER_ERROR, why),
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, printable(&sentence(&capitalised(&self.1)))).into_response()
    }
}
