#![no_main]

oneapi_rs_fuzz::target!(FILTER);
