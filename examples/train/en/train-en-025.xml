<author lang="en"><documents>
<document><![CDATA[so the #beta with really poutine good new https://example.org/p]]></document>
<document><![CDATA[rain #beta loonie the long long a long old :)]]></document>
<document><![CDATA[yoke the really good 🎈 rain 2017]]></document>
<document><![CDATA[so zig work really toque my the :(]]></document>
<document><![CDATA[loonie really work rain 🌵 friend train rain old old 2017]]></document>
<document><![CDATA[my servo rain today really my rain old zag my !!!]]></document>
<document><![CDATA[arvo 🎈 long rain really friend morning &amp;]]></document>
<document><![CDATA[yoke zag today good really so old &amp;]]></document>
<document><![CDATA[today rain toque work #beta home rain rain new !!!]]></document>
<document><![CDATA[so 🌵 so really arvo old :)]]></document>
</documents></author>
