# The ready-made pipeline's labels: what each means, and the entity types that it can join.
acquired:
  description: the head bought, or agreed to buy, the tail
  aliases: [bought, took over]
  head: [ORG, PER]
  tail: [ORG]
applies_to_jurisdiction:
  description: the head is a public body or law that has authority over the tail
  aliases: [jurisdiction]
  head: [ORG, MISC]
  tail: [LOC]
author:
  description: the tail wrote the head
  aliases: [written by, writer]
  head: [MISC]
  tail: [PER, ORG]
award_received:
  description: the head won or was given the award named by the tail
  aliases: [won, prize received]
  head: [PER, ORG, MISC]
  tail: [MISC]
basin_country:
  description: the head is a body of water that drains or borders the country named by the tail
  head: [LOC]
  tail: [LOC]
board_member:
  description: the tail sits or sat on the head's board
  aliases: [director, trustee]
  head: [ORG]
  tail: [PER]
capital_of:
  description: the head is the seat of government of the tail
  head: [LOC]
  tail: [LOC]
capital:
  description: the tail is the head's seat of government
  aliases: [capital city]
  head: [LOC]
  tail: [LOC]
cast_member:
  description: the tail acted in the head
  aliases: [starring, actor]
  head: [MISC]
  tail: [PER]
chairperson:
  description: the tail chairs or chaired the head
  aliases: [chairman, chair]
  head: [ORG]
  tail: [PER]
characters:
  description: the tail is a character in the head
  head: [MISC]
  tail: [PER, MISC]
chief_executive_officer:
  description: the tail is or was the head's chief executive
  aliases: [CEO, managing director]
  head: [ORG]
  tail: [PER]
child:
  description: the tail is the head's son or daughter
  aliases: [parent of, son, daughter]
  head: [PER]
  tail: [PER]
competitor_of:
  description: the head and the tail are rivals in business
  aliases: [rival, competes with]
  head: [ORG]
  tail: [ORG]
composer:
  description: the tail wrote the music of the head
  aliases: [music by]
  head: [MISC]
  tail: [PER, ORG]
conflict:
  description: the head fought in the war or battle named by the tail
  aliases: [fought in]
  head: [PER, ORG, LOC, MISC]
  tail: [MISC]
contains_administrative_territorial_entity:
  description: the tail is a district or town that the head includes
  aliases: [includes, divided into]
  head: [LOC]
  tail: [LOC]
continent:
  description: the head lies on the continent named by the tail
  head: [LOC, ORG]
  tail: [LOC]
country_of_citizenship:
  description: the head is a national of the tail
  aliases: [nationality, citizen of]
  head: [PER]
  tail: [LOC]
country_of_origin:
  description: the head is a work or product that comes from the country named by the tail
  aliases: [made in]
  head: [MISC, ORG]
  tail: [LOC]
country:
  description: the head is a place in, or an organisation of, the country named by the tail
  aliases: [in country]
  head: [LOC, ORG]
  tail: [LOC]
creator:
  description: the tail created the head
  aliases: [created by]
  head: [MISC, PER]
  tail: [PER, ORG]
date_of_birth:
  description: the head was born on this date
  aliases: [born on, birthday]
  head: [PER]
  tail: [TIME]
date_of_death:
  description: the head died on this date
  aliases: [died on]
  head: [PER]
  tail: [TIME]
developer:
  description: the tail developed the head
  aliases: [developed by]
  head: [MISC]
  tail: [ORG, PER]
director:
  description: the tail directed the head
  aliases: [directed by]
  head: [MISC]
  tail: [PER]
dissolved_abolished_or_demolished:
  description: the head ceased to exist on this date
  aliases: [closed in, disbanded]
  head: [ORG, LOC, MISC]
  tail: [TIME]
educated_at:
  description: the head studied at the tail
  aliases: [alma mater, graduated from]
  head: [PER]
  tail: [ORG, LOC]
employer:
  description: the head works or worked for the tail
  aliases: [works for, employed by]
  head: [PER]
  tail: [ORG]
end_time:
  description: the head ended on this date
  aliases: [ended]
  head: [MISC, ORG, LOC]
  tail: [TIME]
ethnic_group:
  description: the head belongs to, or is inhabited by, the people named by the tail
  aliases: [ethnicity]
  head: [PER, LOC]
  tail: [MISC, LOC, ORG]
father:
  description: the tail is the head's father
  head: [PER]
  tail: [PER]
followed_by:
  description: the tail comes next after the head in a series
  aliases: [sequel, next]
  head: [MISC, ORG, LOC]
  tail: [MISC, ORG, LOC]
follows:
  description: the head comes next after the tail in a series
  aliases: [sequel of, previous]
  head: [MISC, ORG, LOC]
  tail: [MISC, ORG, LOC]
founded_by:
  description: the tail founded the head
  aliases: [founder, established by]
  head: [ORG, LOC, MISC]
  tail: [PER, ORG]
genre:
  description: the head's work is of the genre named by the tail
  aliases: [style]
  head: [MISC, PER, ORG]
  tail: [MISC]
has_part:
  description: the tail is a part or member of the head
  aliases: [consists of]
  head: [ORG, LOC, MISC]
  tail: [PER, ORG, LOC, MISC]
head_of_government:
  description: the tail is or was the head's prime minister, governor or mayor
  aliases: [governed by, leader]
  head: [LOC]
  tail: [PER]
head_of_state:
  description: the tail is or was the head's president or monarch
  aliases: [president, ruler]
  head: [LOC]
  tail: [PER]
headquarters_location:
  description: the head is based in the tail
  aliases: [based in, headquartered in]
  head: [ORG]
  tail: [LOC]
inception:
  description: the head was founded on this date
  aliases: [founded in, date founded]
  head: [ORG, LOC, MISC]
  tail: [TIME]
industry:
  description: the head does business in the field named by the tail
  aliases: [sector]
  head: [ORG]
  tail: [INDUSTRY]
influenced_by:
  description: the tail was an influence on the head
  aliases: [inspired by]
  head: [PER, ORG, MISC]
  tail: [PER, ORG, MISC]
instance_of:
  description: the head is an example of the tail
  aliases: [is a]
  head: [MISC, ORG, LOC]
  tail: [MISC, ORG, LOC]
languages_spoken_written_or_signed:
  description: the head speaks or writes the language named by the tail
  aliases: [speaks]
  head: [PER]
  tail: [MISC, LOC]
league:
  description: the head plays in the league named by the tail
  aliases: [plays in]
  head: [ORG, PER]
  tail: [ORG, MISC]
legislative_body:
  description: the tail is the head's parliament
  aliases: [legislature]
  head: [LOC]
  tail: [ORG]
located_in_or_next_to_body_of_water:
  description: the head lies in or by the river, lake or sea named by the tail
  aliases: [on the shore of]
  head: [LOC]
  tail: [LOC]
located_in_the_administrative_territorial_entity:
  description: the head lies in the town, district or state named by the tail
  aliases: [located in]
  head: [LOC]
  tail: [LOC]
located_on_terrain_feature:
  description: the head lies on the island or in the mountains named by the tail
  head: [LOC]
  tail: [LOC]
location_of_formation:
  description: the head was founded in the place named by the tail
  aliases: [formed in]
  head: [ORG]
  tail: [LOC]
location:
  description: the head took place or is kept in the tail
  aliases: [held in, venue]
  head: [MISC, LOC, ORG]
  tail: [LOC]
lyrics_by:
  description: the tail wrote the words of the head
  aliases: [lyricist]
  head: [MISC]
  tail: [PER, ORG]
manufacturer:
  description: the tail makes the head
  aliases: [made by, built by]
  head: [MISC]
  tail: [ORG]
member_of_political_party:
  description: the head belongs to, leads or stands for the party named by the tail
  aliases: [party, political affiliation]
  head: [PER]
  tail: [ORG]
member_of_sports_team:
  description: the head plays or played for the tail
  aliases: [plays for, team]
  head: [PER]
  tail: [ORG, LOC]
member_of:
  description: the head is a member of the band, society, assembly or alliance named by the tail
  aliases: [belongs to]
  head: [PER, ORG, LOC]
  tail: [ORG, MISC]
merged_with:
  description: the head and the tail merged, or agreed to
  aliases: [merger with]
  head: [ORG]
  tail: [ORG]
military_branch:
  description: the head serves or served in the armed force named by the tail
  aliases: [served in]
  head: [PER, ORG]
  tail: [ORG]
mother:
  description: the tail is the head's mother
  head: [PER]
  tail: [PER]
mouth_of_the_watercourse:
  description: the head flows into the tail
  aliases: [flows into, tributary of]
  head: [LOC]
  tail: [LOC]
narrative_location:
  description: the head's story is set in the tail
  aliases: [set in]
  head: [MISC]
  tail: [LOC]
notable_work:
  description: the head wrote, made or performed the tail
  aliases: [known for]
  head: [PER, ORG]
  tail: [MISC]
official_language:
  description: the tail is an official language of the head
  head: [LOC]
  tail: [MISC, LOC]
operator:
  description: the tail runs or uses the head
  aliases: [operated by, run by]
  head: [MISC, LOC, ORG]
  tail: [ORG, LOC, PER]
original_language_of_work:
  description: the head was first made in the language named by the tail
  aliases: [in language]
  head: [MISC]
  tail: [MISC, LOC]
original_network:
  description: the head was first broadcast by the tail
  aliases: [aired on]
  head: [MISC]
  tail: [ORG]
owned_by:
  description: the tail owns the head
  aliases: [owner, property of]
  head: [MISC, LOC, ORG]
  tail: [ORG, PER, LOC]
parent_organization:
  description: the head is a subsidiary, unit or division of the tail
  aliases: [subsidiary of, unit of]
  head: [ORG]
  tail: [ORG]
parent_taxon:
  description: the head is a group of organisms within the tail
  head: [MISC]
  tail: [MISC]
part_of:
  description: the head is a part of the tail
  head: [PER, ORG, LOC, MISC]
  tail: [ORG, LOC, MISC]
participant_of:
  description: the head took part in the tail
  aliases: [competed in]
  head: [PER, ORG, LOC]
  tail: [MISC]
participant:
  description: the tail took part in the head
  aliases: [attended by]
  head: [MISC]
  tail: [PER, ORG, LOC]
partner_of:
  description: the head and the tail have a partnership, alliance or joint venture
  aliases: [collaborates with]
  head: [ORG]
  tail: [ORG]
performer:
  description: the tail performed or recorded the head
  aliases: [sung by, artist]
  head: [MISC]
  tail: [PER, ORG]
place_of_birth:
  description: the head was born in the tail
  aliases: [born in, birthplace]
  head: [PER]
  tail: [LOC]
place_of_death:
  description: the head died in the tail
  aliases: [died in]
  head: [PER]
  tail: [LOC]
platform:
  description: the head is a game or program released for the tail
  aliases: [released on]
  head: [MISC]
  tail: [MISC, ORG]
point_in_time:
  description: the head happened on this date
  aliases: [date, when]
  head: [MISC]
  tail: [TIME]
position_held:
  description: the head holds or held the office named by the tail
  aliases: [office]
  head: [PER]
  tail: [MISC, ORG]
present_in_work:
  description: the head appears in the story named by the tail
  aliases: [appears in]
  head: [PER, MISC, LOC, ORG]
  tail: [MISC]
producer:
  description: the tail produced the head
  aliases: [produced by]
  head: [MISC]
  tail: [PER, ORG]
product_or_material_produced:
  description: the head makes or sells the tail
  aliases: [product, makes]
  head: [ORG]
  tail: [MISC]
production_company:
  description: the tail is the studio that made the head
  aliases: [studio]
  head: [MISC]
  tail: [ORG]
publication_date:
  description: the head was published or released on this date
  aliases: [released in]
  head: [MISC]
  tail: [TIME]
publisher:
  description: the tail published the head
  aliases: [published by]
  head: [MISC, ORG]
  tail: [ORG]
record_label:
  description: the head's recordings are released by the tail
  aliases: [signed to]
  head: [MISC, PER, ORG]
  tail: [ORG]
religion:
  description: the head follows the faith or church named by the tail
  aliases: [faith]
  head: [PER, ORG, LOC]
  tail: [MISC, ORG]
replaced_by:
  description: the tail took the place of the head
  aliases: [succeeded by]
  head: [ORG, LOC, MISC]
  tail: [ORG, LOC, MISC]
replaces:
  description: the head took the place of the tail
  aliases: [successor of]
  head: [ORG, LOC, MISC]
  tail: [ORG, LOC, MISC]
residence:
  description: the head lives or lived in the tail
  aliases: [lives in, home]
  head: [PER]
  tail: [LOC]
screenwriter:
  description: the tail wrote the script of the head
  aliases: [screenplay by]
  head: [MISC]
  tail: [PER]
separated_from:
  description: the head split off from the tail
  aliases: [spun off from]
  head: [ORG, LOC]
  tail: [ORG, LOC]
series:
  description: the head belongs to the series named by the tail
  aliases: [episode of]
  head: [MISC]
  tail: [MISC]
shareholder_of:
  description: the head holds, bought or sold a stake in the tail
  aliases: [invested in, owns shares in]
  head: [ORG, PER, LOC]
  tail: [ORG]
sibling:
  description: the head and the tail are brothers or sisters
  aliases: [brother, sister]
  head: [PER]
  tail: [PER]
sister_city:
  description: the head and the tail are twinned towns
  aliases: [twinned with]
  head: [LOC]
  tail: [LOC]
spouse:
  description: the head and the tail are or were married
  aliases: [married to, wife, husband]
  head: [PER]
  tail: [PER]
start_time:
  description: the head began on this date
  aliases: [began]
  head: [MISC, ORG, LOC]
  tail: [TIME]
stock_exchange:
  description: the head's shares trade on the tail
  aliases: [listed on, traded on]
  head: [ORG]
  tail: [ORG, MISC]
subclass_of:
  description: the head is a kind of the tail
  aliases: [type of]
  head: [MISC, ORG]
  tail: [MISC, ORG]
subsidiary:
  description: the tail is a subsidiary, unit or division of the head
  aliases: [parent of, owns]
  head: [ORG]
  tail: [ORG]
supplier_of:
  description: the head sells goods or services to the tail
  aliases: [supplies, has customer]
  head: [ORG]
  tail: [ORG]
territory_claimed_by:
  description: the tail claims the head as its territory
  aliases: [claimed by]
  head: [LOC]
  tail: [LOC]
unemployment_rate:
  description: the tail is the share of the head's workforce that has no job
  head: [LOC]
  tail: [NUM]
work_location:
  description: the head works or worked in the place named by the tail
  aliases: [worked in]
  head: [PER]
  tail: [LOC]
