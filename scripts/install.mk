# SPDX-License-Identifier: MIT
.PHONY: install
install: all
	install -D -m 755 -t $(DESTDIR)$(BINDIR) $(PROGRAMS)
	install -d $(DESTDIR)$(LIBDIR)/pkgconfig
	cp -P --remove-destination $(addsuffix *,$(LIBRARIES)) $(DESTDIR)$(LIBDIR)
	install -D -m 644 -t $(DESTDIR)$(INCDIR)/kfdprof include/kfdprof/*.h
	install -D -m 644 -t $(DESTDIR)$(MANDIR)/man1 docs/man/*.1
	$(foreach pc,$(PC_FILES),sed -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@INCDIR@|$(INCDIR)|' \
		-e 's|@VERSION@|$(VERSION)|' $(pc) >$(DESTDIR)$(LIBDIR)/pkgconfig/$(basename $(notdir $(pc))) &&) :
