# A static earl for machines on which nothing can be installed. It is built on Debian or Ubuntu.
.PHONY: portable test-portable

PORTABLE_NAME := earl-$(VERSION)-linux-$(shell uname -m)
PORTABLE := $(BUILD)/$(PORTABLE_NAME)
PORTABLE_WRAPPED := dlopen dlerror getpwnam getpwuid getpwent setpwent endpwent
WITHOUT_TLS = $$(nm -u --quiet "$$($(CC) -print-file-name=libmicrohttpd.a)" | \
  awk '/ gnutls_/ && !/_global_/ { print "-Wl,--defsym=" $$2 "=abort" }')

# Dropping unused sections drops libarchive's other formats, and the libraries that they need.
$(BUILD)/earl-portable: $(BUILD)/obj/tools/portable/stand_ins.o $(CLI_OBJECTS) $(LIBRARIES)
	$(LINK) -static-pie -s -Wl,--gc-sections,--fatal-warnings,-Map=$@.map $(PORTABLE_WRAPPED:%=-Wl,--wrap=%) \
	  $(if $(HTTP_PACKAGE),$(WITHOUT_TLS)) $(patsubst -lyajl,-lyajl_s,$(CLI_LIBS)) -ltinfo

portable: $(BUILD)/earl-portable ## Pack an earl that needs nothing installed, with its licences
	rm -rf $(PORTABLE)
	$(INSTALL) -D $< $(PORTABLE)/bin/earl
	$(INSTALL) -D -m 644 doc/earl.1 $(PORTABLE)/share/man/man1/earl.1
	cp -r LICENSE README.md doc examples $(PORTABLE)
	tools/portable/licences $<.map $(PORTABLE)/licences
	tar -czf $(PORTABLE).tar.gz -C $(BUILD) --owner=0 --group=0 --mode=a+rX $(PORTABLE_NAME)
	@echo $(PORTABLE).tar.gz

test-portable: portable $(BUILD)/earl ## Run the portable earl in an empty root, without privileges
	@tests/portable $(PORTABLE).tar.gz '$(abspath $(BUILD))/earl'
