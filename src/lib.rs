#![allow(unused)]
mod model;
mod surveillance;
