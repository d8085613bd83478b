# Installing, and the source archive. DESTDIR goes before each path, and into no file.
.PHONY: install uninstall dist

BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
LUA_MODULE_DIR ?= $(LIBDIR)/lua/5.4
INSTALL ?= install

# $(call put,MODE,FILE,PATH) installs a file under another name; $(call put_in,...) into a folder.
put = $(INSTALL) -D -m $(1) $(2) '$(DESTDIR)$(3)'
put_in = $(INSTALL) -D -m $(1) -t '$(DESTDIR)$(3)' $(2)

# The flags of those libraries that pkg-config does not know.
unlisted = $(foreach name,$(2),$(if $(call library_facts,package,$(name)),,$($(1)_$(name))))

# $(call install_library,NAME,LINES,LIBRARIES THAT ITS USERS NEED,THOSE THAT ONLY IT NEEDS)
define install_library
$(call put_in,644,$(BUILD)/lib$(1).a,$(LIBDIR))
$(call put,755,$(BUILD)/lib$(1).so,$(LIBDIR)/lib$(1).so.$(VERSION))
ln -sf lib$(1).so.$(VERSION) '$(DESTDIR)$(LIBDIR)/lib$(1).so.$(SONAME_VERSION)'
ln -sf lib$(1).so.$(SONAME_VERSION) '$(DESTDIR)$(LIBDIR)/lib$(1).so'
printf '%s\n' 'prefix=$(PREFIX)' 'libdir=$(call relocatable,$(LIBDIR))' \
  'includedir=$(call relocatable,$(INCLUDEDIR))' '' 'Name: $(1)' 'Version: $(VERSION)' $(2) \
  'Cflags: -I"$${includedir}" $(call unlisted,cflags,$(3))' 'Libs: -L"$${libdir}" -l$(1) $(call unlisted,libs,$(3))' \
  'Requires.private: $(call library_facts,package,$(4))' 'Libs.private: $(call unlisted,libs,$(4)) -pthread -lm' | \
  $(call put,644,/dev/stdin,$(LIBDIR)/pkgconfig/$(1).pc)
endef
relocatable = $(subst ^,,$(subst ^$(PREFIX)/,$${prefix}/,^$(1)))

# Its paths are relative, so that the installed tree can be moved.
install_cmake = sed -e 's|@VERSION@|$(VERSION)|' -e 's|@LUA_CFLAGS@|$(call cflags_of,lua)|' -e 's|@LUA_LIBS@|$(LUA_LIBS)|' \
  -e "s|@INCLUDEDIR@|$$(realpath -ms --relative-to='$(LIBDIR)' '$(INCLUDEDIR)')|" mk/$(1).in | \
  $(call put,644,/dev/stdin,$(LIBDIR)/cmake/earl/$(1))

install: all ## Install under PREFIX: programs, libraries, headers, the Lua module and the docs
	$(call put_in,755,$(BUILD)/earl,$(BINDIR))
	if [ -f $(BUILD)/earl-mpi ]; then $(call put_in,755,$(BUILD)/earl-mpi,$(BINDIR)); fi
	$(call install_library,earl,'Description: Queries and analyses of OTF2 and PyTorch traces',,$(CORE_PACKAGES))
	$(call install_library,earl-lua,'Description: Lua patterns and bindings for earl' \
	  'Requires: earl = $(VERSION) $(call library_facts,package,lua)',lua)
	$(call install_cmake,earl-config.cmake)
	$(call install_cmake,earl-config-version.cmake)
	$(call put_in,644,$(wildcard include/earl/*.h),$(INCLUDEDIR)/earl)
	$(call put_in,755,$(BUILD)/lua/earl.so,$(LUA_MODULE_DIR))
	@for file in $(LUA_FILES); do \
	  $(INSTALL) -D -m 644 $$file '$(DESTDIR)$(DATADIR)/earl/types/earl/'$${file#*/earl/} || exit; \
	done
	$(call put_in,644,doc/earl.1,$(DATADIR)/man/man1)
	$(call put,644,tools/completion.bash,$(DATADIR)/bash-completion/completions/earl)
	$(call put_in,644,LICENSE $(wildcard doc/*.md doc/*.png),$(DATADIR)/doc/earl)

uninstall: ## Remove what install put under PREFIX
	rm -f $(foreach name,earl earl-mpi,'$(DESTDIR)$(BINDIR)/$(name)') \
	  $(foreach name,earl earl-lua,'$(DESTDIR)$(LIBDIR)/pkgconfig/$(name).pc' \
	    $(foreach end,a so so.$(SONAME_VERSION) so.$(VERSION),'$(DESTDIR)$(LIBDIR)/lib$(name).$(end)')) \
	  '$(DESTDIR)$(LUA_MODULE_DIR)/earl.so' '$(DESTDIR)$(DATADIR)/man/man1/earl.1' \
	  '$(DESTDIR)$(DATADIR)/bash-completion/completions/earl'
	rm -rf '$(DESTDIR)$(INCLUDEDIR)/earl' '$(DESTDIR)$(LIBDIR)/cmake/earl' \
	  '$(DESTDIR)$(DATADIR)/earl/types' '$(DESTDIR)$(DATADIR)/doc/earl'

dist: ## Pack the last commit as a source archive in the build folder
	@mkdir -p $(BUILD)
	git archive --prefix=earl-$(VERSION)/ -o $(BUILD)/earl-$(VERSION).tar.gz HEAD

test-programs: $(if $(filter %/install.lua,$(LUA_TESTS)),all)
