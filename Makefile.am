# One non-recursive build. Each folder lists its own files in a Makemodule.am.
ARFLAGS = cr

AM_CPPFLAGS = -include config.h -I$(top_srcdir) -DLOCALEDIR='"$(localedir)"' $(DEPENDENCY_CFLAGS)
# Arithmetic on a trace's numbers may overflow; -fwrapv makes that a wrong number, never more.
AM_CFLAGS = -std=gnu11 -pthread -fwrapv -Wall -Wextra -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla $(MACHINE_CFLAGS) $(WERROR)
AM_LDFLAGS = -pthread
libraries = $(DEPENDENCY_LIBS) -lm
LDADD = libtracenav.a $(CMOCKA_LIBS) $(libraries)

noinst_LIBRARIES = libtracenav.a
libtracenav_a_SOURCES =
unit_tests =
EXTRA_DIST = .ci .clang-format .clang-tidy README.md bench debian docs examples scripts
CLEANFILES =

include lib/Makemodule.am
include loaders/Makemodule.am
include loaders/perf/Makemodule.am
include index/Makemodule.am
include ui/Makemodule.am
include src/Makemodule.am
include po/Makemodule.am
include tests/Makemodule.am

dist_man_MANS = man/tracenav.1
dist_bashcompletion_DATA = completions/tracenav
dist_zshcompletion_DATA = completions/_tracenav

list_documents = (cd $(srcdir) && find README.md docs examples -type f ! -name '*~')

install-data-local: install-catalogs
	$(list_documents) | while read -r file; do \
		$(MKDIR_P) "$(DESTDIR)$(docdir)/$$(dirname "$$file")" && \
		$(INSTALL_DATA) "$(srcdir)/$$file" "$(DESTDIR)$(docdir)/$$file" || exit; \
	done

uninstall-local: uninstall-catalogs
	$(list_documents) | while read -r file; do rm -f "$(DESTDIR)$(docdir)/$$file"; done

installcheck-local:
	XDG_CACHE_HOME=/dev/null "$(DESTDIR)$(bindir)/tracenav" dump --count \
		"$(DESTDIR)$(docdir)/examples/uftrace-stall"

# Folders are shipped whole, less what running things leaves in them.
dist-hook:
	chmod -R u+w $(distdir)
	find $(distdir) \( -name __pycache__ -o -name '*~' \) -prune -exec rm -rf {} +
