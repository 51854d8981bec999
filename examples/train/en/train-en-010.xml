<author lang="en"><documents>
<document><![CDATA[again a with with my 🌵 with poutine my https://example.org/p]]></document>
<document><![CDATA[train night train poutine 🌵 my home my @demo]]></document>
<document><![CDATA[poutine old work really a night zig my again &amp;]]></document>
<document><![CDATA[a my my today a poutine 🌵 with good night https://example.org/p]]></document>
<document><![CDATA[night home at zig servo a so work 2017]]></document>
<document><![CDATA[hurling 🌵 home rain friend my today morning work &amp;]]></document>
<document><![CDATA[my the today #alfa a poutine so work really friend :(]]></document>
<document><![CDATA[rain the good yoke #beta long my rain rain good :(]]></document>
<document><![CDATA[long my again the 🌵 yoke so @demo]]></document>
<document><![CDATA[night old poutine at morning so old #alfa new @demo]]></document>
</documents></author>
