"""Countries' English names, short forms and demonyms."""

import re
from functools import lru_cache

_TABLE = """
Afghanistan/Afghan; Albania/Albanian; Algeria/Algerian; Andorra/Andorran; Angola/Angolan;
Antigua and Barbuda/Antiguan; Argentina/Argentine/Argentinian/Argentinean; Armenia/Armenian;
Australia/Australian/Aussie; Austria/Austrian; Azerbaijan/Azerbaijani/Azeri; Bahamas/Bahamian;
Bahrain/Bahraini; Bangladesh/Bangladeshi; Barbados/Barbadian; Belarus/Belarusian; Belgium/Belgian;
Belize/Belizean; Benin/Beninese; Bhutan/Bhutanese; Bolivia/Bolivian;
Bosnia and Herzegovina/Bosnia/Bosnia Herzegovina/Bosnian; Botswana/Botswanan; Brazil/Brazilian;
Brunei/Bruneian; Bulgaria/Bulgarian; Burkina Faso/Burkinabe; Burundi/Burundian; Cambodia/Cambodian;
Cameroon/Cameroonian; Canada/Canadian; Cape Verde/Cabo Verde/Cape Verdean; Chad/Chadian;
Chile/Chilean; China/Chinese/PRC/People's Republic of China; Colombia/Colombian; Comoros/Comorian;
Congo/Congolese; Costa Rica/Costa Rican; Croatia/Croatian/Croat; Cuba/Cuban; Cyprus/Cypriot;
Czech Republic/Czechia/Czech; Czechoslovakia/Czechoslovak;
Democratic Republic of the Congo/Democratic Republic of Congo/DR Congo/DRC; Denmark/Danish/Dane;
Djibouti/Djiboutian; Dominican Republic/Dominican; East Germany/East German/GDR;
East Timor/Timor Leste/Timorese; Ecuador/Ecuadorian/Ecuadorean; Egypt/Egyptian;
El Salvador/Salvadoran; England/English; Eritrea/Eritrean; Estonia/Estonian;
Eswatini/Swaziland/Swazi; Ethiopia/Ethiopian; Fiji/Fijian; Finland/Finnish/Finn; France/French;
Gabon/Gabonese; Gambia/Gambian; Georgia/Georgian; Germany/German; Ghana/Ghanaian; Greece/Greek;
Greenland/Greenlandic; Grenada/Grenadian; Guatemala/Guatemalan; Guinea/Guinean; Guyana/Guyanese;
Haiti/Haitian; Honduras/Honduran; Hungary/Hungarian; Iceland/Icelandic/Icelander; India/Indian;
Indonesia/Indonesian; Iran/Iranian; Iraq/Iraqi; Ireland/Irish; Israel/Israeli; Italy/Italian;
Ivory Coast/Côte d'Ivoire/Ivorian; Jamaica/Jamaican; Japan/Japanese; Jordan/Jordanian;
Kazakhstan/Kazakh/Kazakhstani; Kenya/Kenyan; Korea/Korean; Kosovo/Kosovar/Kosovan; Kuwait/Kuwaiti;
Kyrgyzstan/Kyrgyz; Laos/Laotian/Lao; Latvia/Latvian; Lebanon/Lebanese; Lesotho/Basotho;
Liberia/Liberian; Libya/Libyan; Lithuania/Lithuanian; Luxembourg/Luxembourgish; Madagascar/Malagasy;
Malawi/Malawian; Malaysia/Malaysian; Maldives/Maldivian; Mali/Malian; Malta/Maltese;
Marshall Islands/Marshallese; Mauritania/Mauritanian; Mauritius/Mauritian; Mexico/Mexican;
Micronesia/Micronesian; Moldova/Moldovan; Monaco/Monegasque; Mongolia/Mongolian;
Montenegro/Montenegrin; Morocco/Moroccan; Mozambique/Mozambican; Myanmar/Burma/Burmese;
Namibia/Namibian; Nauru/Nauruan; Nepal/Nepali/Nepalese; Netherlands/Holland/Dutch;
New Zealand/New Zealander/NZ; Nicaragua/Nicaraguan; Niger/Nigerien; Nigeria/Nigerian;
North Korea/North Korean/DPRK/Democratic People's Republic of Korea;
North Macedonia/North Macedonian; Northern Ireland/Northern Irish; Norway/Norwegian; Oman/Omani;
Pakistan/Pakistani; Palau/Palauan; Palestine/Palestinian; Panama/Panamanian;
Papua New Guinea/Papua New Guinean/PNG; Paraguay/Paraguayan; Peru/Peruvian;
Philippines/Philippine/Filipino/Filipina; Poland/Polish/Pole; Portugal/Portuguese; Prussia/Prussian;
Puerto Rico/Puerto Rican; Qatar/Qatari; Romania/Romanian; Russia/Russian/Russian Federation;
Rwanda/Rwandan; Saint Lucia/Saint Lucian; Samoa/Samoan; San Marino/Sammarinese;
Saudi Arabia/Saudi/Saudi Arabian; Scotland/Scottish/Scot; Senegal/Senegalese; Serbia/Serbian/Serb;
Seychelles/Seychellois; Sierra Leone/Sierra Leonean; Singapore/Singaporean;
Slovakia/Slovak/Slovakian; Slovenia/Slovenian/Slovene; Somalia/Somali/Somalian;
South Africa/South African; South Korea/South Korean/Republic of Korea; South Sudan/South Sudanese;
Soviet Union/Soviet/USSR; Spain/Spanish/Spaniard; Sri Lanka/Sri Lankan; Sudan/Sudanese;
Suriname/Surinamese; Sweden/Swedish/Swede; Switzerland/Swiss; Syria/Syrian;
Taiwan/Taiwanese/Republic of China; Tajikistan/Tajik; Tanzania/Tanzanian; Thailand/Thai;
Togo/Togolese; Tonga/Tongan; Trinidad and Tobago/Trinidadian; Tunisia/Tunisian;
Turkey/Türkiye/Turkish/Turk; Turkmenistan/Turkmen; Tuvalu/Tuvaluan; Uganda/Ugandan;
Ukraine/Ukrainian; United Arab Emirates/UAE/Emirati;
United Kingdom/UK/Britain/Great Britain/British/Briton;
United States/United States of America/US/USA/America/American; Uruguay/Uruguayan; Uzbekistan/Uzbek;
Vatican City/Vatican; Venezuela/Venezuelan; Vietnam/Viet Nam/Vietnamese; Wales/Welsh;
West Germany/West German; Yemen/Yemeni; Yugoslavia/Yugoslav/Yugoslavian; Zambia/Zambian;
Zimbabwe/Zimbabwean; Africa/African; Asia/Asian; Europe/European
"""

_FORMS = [entry.strip().split("/") for entry in _TABLE.split(";")]
_COUNTRIES = {form.casefold(): forms[0].casefold() for forms in _FORMS for form in forms}
COUNTRY_NAMES = {forms[0].casefold(): forms[0] for forms in _FORMS}
"""How each result of `country` is written."""
_AFFIXES = re.compile(
    r"^(?:(?:federal |islamic )?republic|kingdom|sultanate|principality|commonwealth) of "
    r"|(?<=h)(?:wo)?m[ae]n$"
)


@lru_cache(2**14)
def country(name: str) -> str | None:
    """The country or continent that a name in lower case, without dots, stands for."""
    forms = name, name.removesuffix("s"), _AFFIXES.sub("", name)
    return next((_COUNTRIES[form] for form in forms if form in _COUNTRIES), None)
