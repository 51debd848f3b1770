"""Links that pay their author, known by their address."""

import re

# The redirectors of affiliate networks, and the parameters that name a partner.
AFFILIATE = re.compile(
    r"//(?:[\w-]+\.)*(?:amzn\.to|link\.coupang\.com|coupa\.ng|s\.click\.aliexpress\.com|linkprice\.com"
    r"|hop\.clickbank\.net|shareasale\.com|awin1\.com|linksynergy\.com|anrdoezrs\.net|dpbolvw\.net"
    r"|jdoqocy\.com|kqzyfj\.com|tkqlhce\.com|go\.skimresources\.com|rover\.ebay\.com|sjv\.io|pxf\.io)/"
    r"|//(?:[\w-]+\.)?amazon\.[a-z.]+/[^#]*[?&]tag="
    r"|[?&](?:aff|aff_?id|affiliate(?:_?id)?|a_aid|partner_?id)=",
    re.IGNORECASE,
)
