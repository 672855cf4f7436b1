# SPDX-License-Identifier: MIT
# Neither links ROCm: each loads what it needs when a queue is opened.
KFDPROF_COMMAND_LIBS += -lkfdprof-kmt -lkfdprof-hsa
$(BIN)/kfdprof: $(LIB)/libkfdprof-kmt.so $(LIB)/libkfdprof-hsa.so
