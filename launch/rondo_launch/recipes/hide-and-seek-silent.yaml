format_version: 2
base: hide-and-seek
description: The same league with no messages, which shows what they are worth.
training:
  network: {message: 0}
