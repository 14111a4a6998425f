/* C++ and Rust symbol names as people read them. Thread-safe; the results are not sanitised. */
#pragma once

/*
 * The qualified name alone, as uftrace shows it: no template arguments, parameters, return type or
 * clone suffix. A Rust name only loses its hash. Returns a string to free(), or NULL if @name is
 * not mangled or does not parse.
 */
char *demangle_short(const char *name);

/* The same for a C++ name with its whole signature, such as "geo::area(int, int)". */
char *demangle_full(const char *name);
