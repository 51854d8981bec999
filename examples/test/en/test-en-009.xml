<author lang="en"><documents>
<document><![CDATA[work the craic long old #beta home good again so :(]]></document>
<document><![CDATA[so train arvo 🎈 long morning at work &amp;]]></document>
<document><![CDATA[good toque today really morning so night 🎈 friend again @demo]]></document>
<document><![CDATA[zag my rain servo good really &amp;]]></document>
<document><![CDATA[with home today #beta friend really toque a https://example.org/p]]></document>
<document><![CDATA[home arvo old today old 🎈 today :(]]></document>
<document><![CDATA[again friend night work so zig servo new night https://example.org/p]]></document>
<document><![CDATA[work my new brekkie 🎈 good with good really https://example.org/p]]></document>
<document><![CDATA[yoke old train zag the so today home the today &amp;]]></document>
<document><![CDATA[train brekkie friend the 🎈 rain rain :)]]></document>
</documents></author>
