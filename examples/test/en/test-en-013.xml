<author lang="en"><documents>
<document><![CDATA[old #beta my night new good loonie rain &amp;]]></document>
<document><![CDATA[good really a night #beta rain toque home &amp;]]></document>
<document><![CDATA[friend my zag servo today with @demo]]></document>
<document><![CDATA[home today night home loonie really old 🌵 with my 2017]]></document>
<document><![CDATA[really poutine #beta long really so so :)]]></document>
<document><![CDATA[new home old 🎈 toque rain new with !!!]]></document>
<document><![CDATA[really new work loonie zag good home !!!]]></document>
<document><![CDATA[today really hurling the the at 🌵 morning my &amp;]]></document>
<document><![CDATA[friend poutine #beta with rain night &amp;]]></document>
<document><![CDATA[morning home with a zig hurling night good 2017]]></document>
</documents></author>
