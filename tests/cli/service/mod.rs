mod access;
mod cluster;
mod durability;
mod harness;
mod limits;
mod marks;
mod submitting;
