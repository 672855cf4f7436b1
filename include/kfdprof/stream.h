/* SPDX-License-Identifier: MIT */
/* PM4 streams as text. */
#ifndef KFDPROF_STREAM_H
#define KFDPROF_STREAM_H

#include <kfdprof/queue.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Room for any packet that the library builds. */
#define KFDPROF_PACKET_TEXT_SIZE 256

/**
 * kfdprof_stream_format() - one packet as hex dwords, then " # " and what it does
 * @offset: the packet's first dword; advanced to the next packet
 * @text: one line, without a newline; a packet too long for it ends in "..."
 *
 * Return: 1; 0 at the end of the stream; -EINVAL if there is no whole type-3 packet at @offset.
 */
int kfdprof_stream_format(const struct kfdprof_stream *stream, uint32_t *offset,
			  char text[KFDPROF_PACKET_TEXT_SIZE]);

#ifdef __cplusplus
}
#endif
#endif
