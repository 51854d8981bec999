<author lang="en"><documents>
<document><![CDATA[today my arvo really 🌵 train work really 2017]]></document>
<document><![CDATA[home #alfa a a loonie work long really good :(]]></document>
<document><![CDATA[with rain home really with brekkie zig friend again @demo]]></document>
<document><![CDATA[rain my servo #alfa new so 2017]]></document>
<document><![CDATA[brekkie home old train again #alfa so @demo]]></document>
<document><![CDATA[so new today long arvo new a #alfa my :(]]></document>
<document><![CDATA[night again at friend brekkie zig good rain home &amp;]]></document>
<document><![CDATA[zig rain today a old train yoke rain !!!]]></document>
<document><![CDATA[the arvo zag a really train :)]]></document>
<document><![CDATA[at morning friend #beta rain train home servo work long &amp;]]></document>
</documents></author>
