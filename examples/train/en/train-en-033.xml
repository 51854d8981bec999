<author lang="en"><documents>
<document><![CDATA[hurling a old train 🎈 with night old night &amp;]]></document>
<document><![CDATA[today with night train my craic my good #beta at 2017]]></document>
<document><![CDATA[the hurling good home my 🎈 new a at https://example.org/p]]></document>
<document><![CDATA[the home home good 🎈 good home night craic rain https://example.org/p]]></document>
<document><![CDATA[#alfa work yoke my my work @demo]]></document>
<document><![CDATA[train zag brekkie friend so old rain work old at @demo]]></document>
<document><![CDATA[hurling my again at work 🌵 night &amp;]]></document>
<document><![CDATA[morning 🎈 work with hurling the !!!]]></document>
<document><![CDATA[arvo home really old a home morning at 🎈 really https://example.org/p]]></document>
<document><![CDATA[at work long 🎈 hurling morning old at friend old 2017]]></document>
</documents></author>
