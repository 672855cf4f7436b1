# SPDX-License-Identifier: MIT
# Neither library links ROCm: each loads what it needs when a queue is opened.
QUEUE_LIBS           := -lkfdprof-kmt -lkfdprof-hsa
KFDPROF_COMMAND_LIBS += $(QUEUE_LIBS)
$(BIN)/kfdprof $(BIN)/kfdprof-probe: $(call objects_in,tools/queues) \
	$(LIB)/libkfdprof-kmt.so $(LIB)/libkfdprof-hsa.so
