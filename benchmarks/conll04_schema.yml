# CoNLL04's five labels, worded as docs/own-relations.md advises, with no `like`.
Kill:
  description: the head killed the tail
  aliases: [murdered, assassinated]
  head: [PER]
  tail: [PER]
Live_In:
  description: the head lives in or comes from the tail
  aliases: [resident of, citizen of]
  head: [PER]
  tail: [LOC]
Located_In:
  description: the head is a place that lies in the tail
  aliases: [city in, part of]
  head: [LOC]
  tail: [LOC]
OrgBased_In:
  description: the head is an organization based in the tail
  aliases: [headquartered in]
  head: [ORG]
  tail: [LOC]
Work_For:
  description: the head works for or leads the tail
  aliases: [employed by]
  head: [PER]
  tail: [ORG]
