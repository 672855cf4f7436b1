# SPDX-License-Identifier: MIT
version: 1
description: AMD's driver at KFD 1.22, profiler at 0x86, PTL call; the default
interface: dkms
drm_minor: 64
ptl_support: yes
pcs_version: 1.6
shows_capability2: yes
module_version: 6.18.4
kfd_minor: 22
last_ioctl: 0x27
profiler_ioctl: 0x86
profiler_version: 1
ptl_op: yes
