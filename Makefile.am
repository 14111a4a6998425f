# One non-recursive build. Each folder lists its own files in a Makemodule.am.
SUBDIRS = po
ACLOCAL_AMFLAGS = -I m4
ARFLAGS = cr

AM_CPPFLAGS = -include config.h -I$(top_srcdir) -DLOCALEDIR='"$(localedir)"' $(DEPENDENCY_CFLAGS)
# Arithmetic on a trace's numbers may overflow; -fwrapv makes that a wrong number, never more.
AM_CFLAGS = -std=gnu11 -pthread -fwrapv -Wall -Wextra -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla $(WERROR)
AM_LDFLAGS = -pthread
libraries = $(DEPENDENCY_LIBS) $(LIBINTL) -lm
LDADD = libtracenav.a $(CMOCKA_LIBS) $(libraries)

noinst_LIBRARIES = libtracenav.a
libtracenav_a_SOURCES =
unit_tests =
EXTRA_DIST = bench
CLEANFILES =

include lib/Makemodule.am
include loaders/Makemodule.am
include index/Makemodule.am
include ui/Makemodule.am
include src/Makemodule.am
include tests/Makemodule.am
