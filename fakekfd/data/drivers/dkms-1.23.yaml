# SPDX-License-Identifier: MIT
version: 1
description: AMD's driver at KFD 1.23, profiler version 6 at 0x28; the lock can deadlock
interface: dkms
drm_minor: 64
ptl_support: yes
pcs_version: 1.6
shows_capability2: yes
module_version: 7.1.0
kfd_minor: 23
last_ioctl: 0x28
profiler_ioctl: 0x28
profiler_version: 6
zero_padding: yes
deadlock: yes
ptl_op: yes
ptl_op_checks_hardware: yes
