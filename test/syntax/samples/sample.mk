# Builds.
CC ?= gcc
export obj-y := a.o \
  b.o
CFLAGS += -O2

define compile
$(CC) -c $1
endef

.PHONY: all
all check: $(obj-y)
	LANG=C echo "step: one"

	touch $@

$(out)/app.bin: all
%.o: %.c
	$(call compile,$<)
