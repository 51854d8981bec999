<author lang="en"><documents>
<document><![CDATA[loonie night morning rain 🎈 with 2017]]></document>
<document><![CDATA[so night morning #beta at morning night the arvo rain &amp;]]></document>
<document><![CDATA[so zag really arvo today friend night long &amp;]]></document>
<document><![CDATA[good a 🎈 with work at really good servo morning !!!]]></document>
<document><![CDATA[a brekkie really good really zig home work morning again https://example.org/p]]></document>
<document><![CDATA[night friend old arvo a zig really old train :(]]></document>
<document><![CDATA[train 🌵 train train arvo work 2017]]></document>
<document><![CDATA[work zig a night so servo today 2017]]></document>
<document><![CDATA[zag arvo at new again my long @demo]]></document>
<document><![CDATA[again zag with yoke at really so today with so :(]]></document>
</documents></author>
